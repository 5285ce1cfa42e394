// A checkout service that logs JSON with slog. It passes only the request's id on to payments.
package main

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

var logger = slog.New(slog.NewJSONHandler(os.Stderr, nil))

type handler func(log *slog.Logger, id string, r *http.Request)

func serve(work handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		random := make([]byte, 8)
		rand.Read(random)
		id, started := hex.EncodeToString(random), time.Now()
		log := logger.With("request_id", id)
		log.Info("request started", "method", r.Method, "path", r.URL.Path)
		work(log, id, r)
		log.Info("request finished", "status", 200, "duration", time.Since(started))
	}
}

func callPayments(path, id string, form url.Values) {
	request, _ := http.NewRequest("POST", os.Args[1]+path+"?"+form.Encode(), nil)
	request.Header.Set("X-Request-Id", id)
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		panic(err)
	}
	reply.Body.Close()
}

func checkout(log *slog.Logger, id string, r *http.Request) {
	fault := r.FormValue("fault")
	cents, _ := strconv.Atoi(r.FormValue("cents"))
	log.Info("order received", "order_id", r.FormValue("order"))
	if fault == "slow-pricing" {
		time.Sleep(2 * time.Second)
	}
	currency := "EUR"
	if fault == "currency" {
		currency = "USD"
	}
	if fault == "price" {
		cents *= 100
	}
	log.Info("basket priced", "cents", cents, "currency", currency)
	if fault != "unpaid" {
		callPayments("/charge", id, url.Values{"cents": {strconv.Itoa(cents)}, "fault": {fault}})
	}
	log.Info("order confirmed")
}

func ship(log *slog.Logger, id string, r *http.Request) {
	orders := strings.Split(r.FormValue("orders"), ",")
	log.Info("shipping a batch", "order_id", orders)
	for _, order := range orders {
		if order == r.FormValue("unlabelled") {
			log.Warn("address has no postcode", "order_id", order)
		}
		log.Info("label printed", "order_id", order)
	}
}

func health(log *slog.Logger, id string, r *http.Request) {
	callPayments("/health", id, nil)
}

func main() {
	http.Handle("/checkout", serve(checkout))
	http.Handle("/ship", serve(ship))
	http.Handle("/health", serve(health))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	fmt.Println("http://" + listener.Addr().String())
	http.Serve(listener, nil)
}
