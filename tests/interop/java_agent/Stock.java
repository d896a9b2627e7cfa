import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;

/** A service that knows nothing of OpenTelemetry. It asks itself three times, and exits with 5. */
public class Stock {
    public static void main(String[] arguments) throws Exception {
        var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/stock", exchange -> {
            exchange.sendResponseHeaders(200, -1);
            exchange.close();
        });
        server.start();
        var url = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/stock").toURL();
        for (int i = 0; i < 3; i++) {
            url.openStream().close();
        }
        server.stop(0); // Waits for the last request's span to end.
        System.exit(5);
    }
}
