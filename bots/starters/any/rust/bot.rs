// A bot for any game: it rates each legal play, and makes the best.
// It reads one JSON message a line, and answers "hello" and "turn". Log with eprintln!: stdout is for replies.
use std::io::{self, BufRead};

// Just enough JSON, read in place: a value is its text. The referee writes no space between tokens.
// This gives a list's items, or an object's keys and values in turn.
fn items(value: &str) -> Vec<&str> {
    let inside = &value[1..value.len() - 1];
    let (mut items, mut start, mut depth, mut quoted, mut escaped) = (Vec::new(), 0, 0, false, false);
    for (at, letter) in inside.char_indices() {
        match letter {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '"' => quoted = !quoted,
            _ if quoted => {}
            '[' | '{' => depth += 1,
            ']' | '}' => depth -= 1,
            ',' | ':' if depth == 0 => {
                items.push(&inside[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    items.extend((!inside.is_empty()).then(|| &inside[start..]));
    items
}

fn text(string: &str) -> &str {
    string.trim_matches('"')
}

fn field<'a>(object: &'a str, name: &str) -> &'a str {
    items(object).chunks(2).find(|pair| text(pair[0]) == name).expect(name)[1]
}

// The view is all that this seat may know. While every play rates the same, the first is made.
fn rate(_view: &str, _play: &str) -> i32 {
    0
}

fn main() {
    for line in io::stdin().lock().lines() {
        let message = line.unwrap();
        match text(field(&message, "type")) {
            "hello" => println!("{{\"ready\":true}}"),
            "turn" => {
                let (view, legal) = (field(&message, "view"), items(field(&message, "legal")));
                println!("{}", legal.iter().min_by_key(|play| -rate(view, play)).unwrap());
            }
            _ => {} // other messages need no answer
        }
    }
}
