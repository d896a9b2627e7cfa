import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;

/** A service with no telemetry code, which hands the work of /search to another thread. */
public class PooledShop {
    public static void main(String[] arguments) throws IOException {
        var workers = Executors.newFixedThreadPool(2);
        int port = Integer.parseInt(System.getenv("PORT"));
        var server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
        server.setExecutor(Executors.newFixedThreadPool(4));
        server.createContext("/checkout", exchange -> reply(exchange, price()));
        server.createContext("/search",
                exchange -> reply(exchange, CompletableFuture.supplyAsync(() -> rank(), workers).join()));
        server.start();
    }

    static void reply(HttpExchange exchange, double result) throws IOException {
        byte[] page = String.valueOf(result).getBytes();
        exchange.sendResponseHeaders(200, page.length);
        try (var body = exchange.getResponseBody()) {
            body.write(page);
        }
    }

    static double price() {
        return sumOfRoots(7);
    }

    static double rank() {
        return sumOfRoots(11);
    }

    static double sumOfRoots(int offset) {
        double total = 0;
        for (int item = 0; item < 6_000_000; item++) {
            total = Math.sqrt(total + item + offset);
        }
        return total;
    }
}
