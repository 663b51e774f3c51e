package client_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net/http/httptest"

	_ "modernc.org/sqlite"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/sqlstore"
)

const (
	origin     = "https://app.example.com"
	adminToken = "a long random admin token"
)

func Example() {
	ctx := context.Background()
	url, stop := startServer(ctx)
	defer stop()

	// The application's backend has signed the user in, and allows one enrolment.
	grant, err := client.NewAdmin(url, adminToken).Grant(ctx, protocol.GrantRequest{User: "user-1"})
	if err != nil {
		log.Fatal(err)
	}

	// The device enrols. A real one sets Save, and writes credential.Bytes() to a private file.
	device := client.New(url)
	credential, err := device.Enroll(ctx, client.Enrollment{
		Grant:      grant.Grant,
		Embeddings: [][]float32{{0.9, 0.1, -0.4, 0.2}, {0.8, 0.2, -0.5, 0.1}},
	})
	if err != nil {
		log.Fatal(err)
	}

	// Later it signs in, and the backend checks the token against the nonce that it chose.
	sample := []float32{0.85, 0.1, -0.45, 0.2}
	reply, err := device.SignIn(ctx, credential, sample, "nonce-1")
	if err != nil {
		log.Fatal(err)
	}
	claims, err := client.NewVerifier(url, origin).Verify(ctx, reply.Token, "nonce-1")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("signed in:", claims.Subject)

	// A sign-in may offer a renewal. A real device sets Save here too, and keeps both keys:
	// after client.ErrUnconfirmed, device.IsEnrolled tells whether the new one has taken over.
	if reply.Renewal != nil {
		renewed, err := device.Renew(ctx, credential, client.Renewal{Offer: reply.Renewal, Embeddings: [][]float32{sample}})
		if err != nil {
			log.Print(err) // the token is good all the same
		} else {
			credential = renewed
		}
	}

	_, err = device.SignIn(ctx, credential, []float32{-0.2, 0.9, 0.3, 0.1}, "nonce-2")
	fmt.Println("someone else:", client.CodeOf(err))
	// Output:
	// signed in: user-1
	// someone else: no_match
}

func startServer(ctx context.Context) (url string, stop func()) {
	store, err := sqlstore.OpenSQLite(ctx, sqlstore.Memory)
	if err != nil {
		log.Fatal(err)
	}
	handler, err := server.New(ctx, server.Config{
		Store:       store,
		Secrets:     []server.Secret{server.GenerateSecret()},
		Policies:    []server.Policy{{Model: "toy", Dim: 4, MinCosine: 0.9}},
		Origins:     []string{origin},
		AdminTokens: []string{adminToken},
		Audit:       slog.New(slog.DiscardHandler),
	})
	if err != nil {
		log.Fatal(err)
	}
	listener := httptest.NewServer(handler)
	return listener.URL, func() {
		listener.Close()
		store.Close()
	}
}
