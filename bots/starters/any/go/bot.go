// A bot for any game: it rates each legal play, and makes the best.
// It reads one JSON message a line, and answers "hello" and "turn". Log to os.Stderr: stdout is for replies.
package main

import (
	"encoding/json"
	"os"
)

type Object = map[string]any

// The view is all that this seat may know. While every play rates the same, the first is made.
func rate(view Object, play Object) int {
	return 0
}

func main() {
	messages, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var message struct {
			Type  string
			View  Object
			Legal []Object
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
