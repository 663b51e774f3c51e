package service

import (
	"log"
	"log/slog"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

const (
	faultBurst    = 20
	faultInterval = 10 * time.Second
)

// connectionLog takes net/http's complaints. It drops most of a flood, since any stranger can fail a TLS handshake,
// and does so before the rate limit applies.
func connectionLog(faults *slog.Logger) *log.Logger {
	return log.New(rationed{faults, rate.NewLimiter(rate.Every(faultInterval), faultBurst)}, "", 0)
}

type rationed struct {
	log    *slog.Logger
	ration *rate.Limiter
}

func (r rationed) Write(line []byte) (int, error) {
	if r.ration.Allow() {
		r.log.Error(strings.TrimSpace(string(line)))
	}
	return len(line), nil
}
