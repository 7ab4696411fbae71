// A bot for any game: it rates each legal play, and makes the best.
// It reads one JSON message a line, and answers "hello" and "turn". Log to System.err: stdout is for replies.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

public class Bot {
    // The view is all that this seat may know. While every play rates the same, the first is made.
    static int rate(Json view, Json play) {
        return 0;
    }

    static Json choose(Json view, List<Json> legal) {
        Json best = legal.get(0);
        for (Json play : legal) if (rate(view, play) > rate(view, best)) best = play;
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
