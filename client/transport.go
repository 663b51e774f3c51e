package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/faceveil/faceveil/protocol"
)

// maxReply holds the largest batch of an export.
const maxReply = 128 << 20

var defaultHTTP = &http.Client{Timeout: time.Minute}

// Endpoint says how to reach a server.
type Endpoint struct {
	// URL is the server's base URL, with any path prefix.
	URL string
	// HTTP defaults to a client that gives up after a minute. No redirect is followed, whatever its CheckRedirect says.
	HTTP *http.Client
	// AllowHTTP permits a URL without TLS on a host other than this one.
	AllowHTTP bool
}

func (e Endpoint) resolve(path string) (string, error) {
	base, err := url.Parse(e.URL)
	if err != nil || base.Host == "" || (base.Scheme != "https" && base.Scheme != "http") {
		return "", fmt.Errorf("the server's URL %q must start with https:// or http://", e.URL)
	}
	address, _ := netip.ParseAddr(base.Hostname()) // a name gives the zero address, which is not loopback
	if base.Scheme == "http" && !e.AllowHTTP && !address.IsLoopback() && !strings.EqualFold(base.Hostname(), "localhost") {
		return "", fmt.Errorf("%s is not on this machine, so it needs https://", base.Redacted())
	}
	return base.JoinPath(path).String(), nil
}

// do follows no redirect, which would carry the request to a host that the caller never named.
func (e Endpoint) do(request *http.Request) (*http.Response, error) {
	guarded := *cmp.Or(e.HTTP, defaultHTTP)
	guarded.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return guarded.Do(request)
}

// call posts the request, or gets the path if the request is nil. The server's refusals are *protocol.Error.
func call[Reply any](ctx context.Context, e Endpoint, adminToken, path string, request any) (reply Reply, err error) {
	target, err := e.resolve(path)
	if err != nil {
		return reply, err
	}
	method, body := http.MethodGet, []byte(nil)
	if request != nil {
		method = http.MethodPost
		if body, err = json.Marshal(request); err != nil {
			return reply, err
		}
	}
	r, err := http.NewRequestWithContext(ctx, method, target, bytes.NewReader(body))
	if err != nil {
		return reply, err
	}
	r.Header.Set("Content-Type", "application/json")
	if adminToken != "" {
		r.Header.Set("Authorization", "Bearer "+adminToken)
	}
	response, err := e.do(r)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxReply)); err != nil {
		return reply, err
	}
	var refusal protocol.Error
	if response.StatusCode == http.StatusOK && json.Unmarshal(body, &reply) == nil {
		return reply, nil
	} else if json.Unmarshal(body, &refusal) == nil && refusal.Code != "" {
		return reply, &refusal
	}
	return reply, fmt.Errorf("%s answered %s, and not as a faceveil server would", r.URL.Redacted(), response.Status)
}
