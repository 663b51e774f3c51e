package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/protocol"
)

const nonceLifetime = 10 * time.Minute

// request holds the fields of all routes.
type request struct {
	User, Credential, Token, Nonce string
	origin                         string
}

// backend does what any application's would, through the Go client.
type backend struct {
	Config
	mu     sync.Mutex
	nonces map[string]time.Time
}

func newBackend(config Config) *backend {
	return &backend{Config: config, nonces: map[string]time.Time{}}
}

func (b *backend) register(mux *http.ServeMux) {
	for name, handle := range map[string]route{
		"models": b.models, "notice": b.notice, "grant": b.grant, "nonce": b.nonce, "verify": b.verify, "devices": b.devices, "revoke": b.revoke,
	} {
		mux.Handle("POST /demo/api/"+name, handle)
	}
}

func (b *backend) models(context.Context, request) (any, error) { return b.Policies, nil }

func (b *backend) notice(context.Context, request) (any, error) { return b.Notice, nil }

func (b *backend) grant(ctx context.Context, r request) (any, error) {
	reply, err := b.Admin.Grant(ctx, protocol.GrantRequest{User: r.User, Origin: r.origin, Consent: "demo"})
	return reply.Grant, err
}

func (b *backend) nonce(context.Context, request) (any, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.nonces, func(_ string, issued time.Time) bool { return time.Since(issued) > nonceLifetime })
	nonce := rand.Text()
	b.nonces[nonce] = time.Now()
	return nonce, nil
}

func (b *backend) verify(ctx context.Context, r request) (any, error) {
	b.mu.Lock()
	issued := b.nonces[r.Nonce]
	delete(b.nonces, r.Nonce)
	b.mu.Unlock()
	if time.Since(issued) > nonceLifetime {
		return nil, errors.New("the nonce is used or unknown")
	}
	verifier := client.NewVerifier(b.URL, r.origin)
	verifier.Issuer = b.Issuer
	claims, err := verifier.Verify(ctx, r.Token, r.Nonce)
	if err != nil {
		return nil, err
	}
	return claims.Subject, nil
}

func (b *backend) devices(ctx context.Context, r request) (any, error) {
	list, err := b.Admin.Credentials(ctx, protocol.UserRequest{User: r.User})
	return list.Credentials, err
}

func (b *backend) revoke(ctx context.Context, r request) (any, error) {
	return b.Admin.Revoke(ctx, protocol.RevokeRequest{User: r.User, Credential: r.Credential})
}

// A route answers {"result": …}, or a refusal in the protocol's form.
type route func(context.Context, request) (any, error)

func (handle route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := request{origin: "http://" + r.Host}
	var result any
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, protocol.MaxBody)).Decode(&body)
	if err == nil {
		result, err = handle(r.Context(), body)
	}
	w.Header().Set("Content-Type", "application/json")
	var reply any = map[string]any{"result": result}
	if err != nil {
		refusal, ok := errors.AsType[*protocol.Error](err)
		if !ok {
			refusal = &protocol.Error{Code: protocol.CodeBadRequest, Message: err.Error()}
		}
		w.WriteHeader(refusal.Code.Status())
		reply = refusal
	}
	_ = json.NewEncoder(w).Encode(reply) // fails only if the page has gone
}
