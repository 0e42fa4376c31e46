// Asks franz-go's kadm for the lag of every group, and prints a line of JSON each time.
//
// Usage: kadm BOOTSTRAP < FILE, where each line of the input asks once. One client serves all of them,
// so only the first pays for connections.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

type reading struct {
	Groups       int   `json:"groups"`
	Lag          int64 `json:"lag"`
	Microseconds int64 `json:"microseconds"`
}

func read(admin *kadm.Client) (reading, error) {
	began := time.Now()
	lags, err := admin.Lag(context.Background())
	result := reading{Groups: len(lags), Microseconds: time.Since(began).Microseconds()}
	for _, group := range lags {
		err = errors.Join(err, group.Error())
		result.Lag += group.Lag.Total()
	}
	return result, err
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: kadm BOOTSTRAP")
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(strings.Split(os.Args[1], ",")...))
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	admin, output := kadm.NewClient(client), json.NewEncoder(os.Stdout)
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		result, err := read(admin)
		if err = errors.Join(err, output.Encode(result)); err != nil {
			log.Fatal(err)
		}
	}
}
