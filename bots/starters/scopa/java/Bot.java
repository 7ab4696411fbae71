// A Scopa d'Assi bot: it rates each legal play, and makes the best.
// It reads one JSON message a line, and answers "hello" and "turn". Log to System.err: stdout is for replies.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

public class Bot {
    // A card is a rank and a suit, such as "7d" or "10b".
    static int rank(String card) {
        return Integer.parseInt(card.substring(0, card.length() - 1));
    }

    // Every card counts; coins and sevens count towards other points too, and 7d is a point by itself.
    static int worth(String card) {
        return 1 + (card.endsWith("d") ? 2 : 0) + (rank(card) == 7 ? 3 : 0) + (card.equals("7d") ? 10 : 0);
    }

    static int rate(Json play, List<Json> table) {
        String card = play.get("card").text();
        List<Json> take = play.get("take").items();
        if (take.isEmpty()) return -worth(card);
        int value = worth(card);
        for (Json taken : take) value += worth(taken.text());
        boolean scopa = take.size() == table.size() && rank(card) != 1;
        // An idea to try: could the next player sweep what is left on the table?
        return value + (scopa ? 15 : 0);
    }

    // The view also has hand, captured, recent, score and more.
    static Json choose(Json view, List<Json> legal) {
        List<Json> table = view.get("table").items();
        Json best = legal.get(0);
        for (Json play : legal) if (rate(play, table) > rate(best, table)) best = play;
        return best;
    }

    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            Json message = new Json(line);
            String type = message.get("type").text();
            if (type.equals("hello")) System.out.println("{\"ready\":true}");
            if (type.equals("turn")) {
                System.out.println(choose(message.get("view"), message.get("legal").items()).source);
            }
            // Other messages need no answer.
        }
    }

    // Just enough JSON: a value is kept as its source. The referee writes no space between tokens.
    static class Json {
        final String source;

        Json(String source) {
            this.source = source;
        }

        String text() {
            return source.substring(1, source.length() - 1);
        }

        // A list's items, or an object's keys and values in turn.
        List<Json> items() {
            List<Json> items = new ArrayList<>();
            for (int at = 1, start = 1, depth = 0; at < source.length(); at++) {
                char c = source.charAt(at);
                if (c == '"') {
                    while (source.charAt(++at) != '"') if (source.charAt(at) == '\\') at++;
                } else if (depth == 0 && ",:]}".indexOf(c) >= 0) {
                    if (at > start) items.add(new Json(source.substring(start, at)));
                    start = at + 1;
                } else if (c == '[' || c == '{') {
                    depth++;
                } else if (c == ']' || c == '}') {
                    depth--;
                }
            }
            return items;
        }

        Json get(String name) {
            List<Json> items = items();
            for (int key = 0; key < items.size(); key += 2) {
                if (items.get(key).text().equals(name)) return items.get(key + 1);
            }
            throw new IllegalArgumentException("no field " + name + " in " + source);
        }
    }
}
