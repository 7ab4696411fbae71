// A Scopa d'Assi bot: it rates each legal play, and makes the best.
// It reads one JSON message a line, and answers "hello" and "turn". Log to os.Stderr: stdout is for replies.
package main

import (
	"encoding/json"
	"os"
	"strconv"
	"strings"
)

type Play struct {
	Card string   `json:"card"`
	Take []string `json:"take"`
}

// The view also has hand, captured, recent, score and more.
type View struct{ Table []string }

// A card is a rank and a suit, such as "7d" or "10b".
func rank(card string) int {
	number, _ := strconv.Atoi(card[:len(card)-1])
	return number
}

// Every card counts; coins and sevens count towards other points too, and 7d is a point by itself.
func worth(card string) int {
	value := 1
	if strings.HasSuffix(card, "d") {
		value += 2
	}
	if rank(card) == 7 {
		value += 3
	}
	if card == "7d" {
		value += 10
	}
	return value
}

func rate(view View, play Play) int {
	value := worth(play.Card)
	if len(play.Take) == 0 {
		return -value
	}
	for _, taken := range play.Take {
		value += worth(taken)
	}
	if len(play.Take) == len(view.Table) && rank(play.Card) != 1 {
		value += 15 // a scopa
	}
	// An idea to try: could the next player sweep what is left on the table?
	return value
}

func main() {
	messages, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var message struct {
			Type  string
			View  View
			Legal []Play
		}
		if messages.Decode(&message) != nil {
			return
		}
		switch message.Type { // other messages need no answer
		case "hello":
			replies.Encode(map[string]bool{"ready": true})
		case "turn":
			best := message.Legal[0]
			for _, play := range message.Legal {
				if rate(message.View, play) > rate(message.View, best) {
					best = play
				}
			}
			replies.Encode(best)
		}
	}
}
