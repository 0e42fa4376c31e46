// Runs franz-go's in-memory Kafka, with a broker on each loopback port that is given as an argument.
package main

import (
	"log"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/twmb/franz-go/pkg/kfake"
)

func main() {
	var ports []int
	for _, argument := range os.Args[1:] {
		port, err := strconv.Atoi(argument)
		if err != nil {
			log.Fatal(err)
		}
		ports = append(ports, port)
	}
	cluster, err := kfake.NewCluster(kfake.Ports(ports...))
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Close()

	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGINT, syscall.SIGTERM)
	<-stop
}
