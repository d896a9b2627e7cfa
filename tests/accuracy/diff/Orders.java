import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import one.profiler.AsyncProfiler;

/**
 * Handles made-up orders under async-profiler, which also samples the compiler and the collector.
 *
 * <pre>Orders OUT ORDERS SECONDS STAGE FACTOR</pre>
 *
 * It stops after ORDERS orders or SECONDS seconds. STAGE does FACTOR times its usual work.
 */
public class Orders {
    record Item(String code, double price) {}

    static final Pattern CODE_FORM = Pattern.compile("[a-z]+-\\d+");
    static String changed;
    static double factor;
    static double owed;
    static double sink;

    /** Carries fractions over, so that any factor holds on average. */
    static int rounds(String stage, int usual) {
        if (!stage.equals(changed)) return usual;
        owed += usual * factor;
        int whole = (int) owed;
        owed -= whole;
        return whole;
    }

    static void parse(String body) {
        for (int left = rounds("parse", 4); left > 0; --left)
            for (String line : body.split("\n")) sink += Double.parseDouble(line.split(",")[1]);
    }

    static void validate(List<Item> items) {
        for (int left = rounds("validate", 15); left > 0; --left)
            for (Item each : items) if (CODE_FORM.matcher(each.code()).matches()) ++sink;
    }

    static void price(List<Item> items) {
        for (int left = rounds("price", 50); left > 0; --left)
            for (Item each : items) sink += Math.pow(each.price(), 0.97);
    }

    static void rank(List<Item> items) {
        for (int left = rounds("rank", 25); left > 0; --left) {
            var sorted = new ArrayList<>(items);
            sorted.sort(Comparator.comparingDouble(Item::price));
            sink += sorted.get(0).price();
        }
    }

    static void sign(String body) throws Exception {
        for (int left = rounds("sign", 20); left > 0; --left)
            sink += MessageDigest.getInstance("MD5").digest(body.getBytes())[0];
    }

    static void render(List<Item> items) {
        for (int left = rounds("render", 6); left > 0; --left)
            for (Item each : items) sink += (each.code() + ": " + each.price()).length();
    }

    static void handle(String body, List<Item> items) throws Exception {
        parse(body);
        validate(items);
        price(items);
        rank(items);
        sign(body);
        render(items);
    }

    public static void main(String[] args) throws Exception {
        int orders = Integer.parseInt(args[1]);
        changed = args[3];
        factor = Double.parseDouble(args[4]);
        var items = new ArrayList<Item>();
        var lines = new StringBuilder();
        for (int at = 0; at < 100; ++at) {
            items.add(new Item("item-" + at, at * 7919 % 1000 / 7.0));
            lines.append(items.get(at).code() + "," + items.get(at).price() + "\n");
        }
        String body = lines.toString();

        var profiler = AsyncProfiler.getInstance();
        profiler.execute("start,event=cpu,interval=1ms,jfr,file=" + args[0]);
        long end = System.nanoTime() + (long) (1e9 * Double.parseDouble(args[2]));
        int done = 0;
        for (; done < orders && System.nanoTime() < end; ++done) handle(body, items);
        profiler.execute("stop");
        System.out.println(done);
    }
}
