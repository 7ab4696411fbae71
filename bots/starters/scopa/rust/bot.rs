// A Scopa d'Assi bot: it rates each legal play, and makes the best.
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

// A card is a rank and a suit, such as "7d" or "10b".
fn rank(card: &str) -> i32 {
    card[..card.len() - 1].parse().unwrap()
}

// Every card counts; coins and sevens count towards other points too, and 7d is a point by itself.
fn worth(card: &str) -> i32 {
    1 + 2 * i32::from(card.ends_with('d')) + 3 * i32::from(rank(card) == 7) + 10 * i32::from(card == "7d")
}

// The view also has hand, captured, recent, score and more.
fn rate(view: &str, play: &str) -> i32 {
    let (card, take) = (text(field(play, "card")), items(field(play, "take")));
    if take.is_empty() {
        return -worth(card);
    }
    let scopa = take.len() == items(field(view, "table")).len() && rank(card) != 1;
    // An idea to try: could the next player sweep what is left on the table?
    worth(card) + take.iter().map(|taken| worth(text(taken))).sum::<i32>() + 15 * i32::from(scopa)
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
