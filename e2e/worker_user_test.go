package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/workerd"
	"github.com/faceveil/faceveil/protocol"
)

// edgeUser is a person with a credential at a Worker.
type edgeUser struct {
	url, name  string
	face       []float32
	credential *client.Credential
}

func enrollAtEdge(ctx context.Context, worker *workerd.Worker, number, dim int) (edgeUser, error) {
	user := edgeUser{url: worker.URL, name: fmt.Sprint("user-", number), face: synthetic.New(uint64(number)+1, dim).Stranger()}
	grant, err := worker.Admin.Grant(ctx, protocol.GrantRequest{User: user.name, Origin: servertest.Origin})
	if err == nil {
		user.credential, err = worker.Client.Enroll(ctx, client.Enrollment{Grant: grant.Grant, Embeddings: [][]float32{user.face}})
	}
	return user, err
}

func newEdgeUser(tb testing.TB, worker *workerd.Worker, number, dim int) edgeUser {
	tb.Helper()
	user, err := enrollAtEdge(tb.Context(), worker, number, dim)
	require.NoError(tb, err)
	return user
}

// impostor has the user's key and another face.
func (u edgeUser) impostor() edgeUser {
	u.face = synthetic.New(0, len(u.face)).Stranger()
	return u
}

func (u edgeUser) signIn(ctx context.Context) error {
	_, err := client.New(u.url).SignIn(ctx, u.credential, u.face, "nonce")
	return err
}

func (u edgeUser) revoke(ctx context.Context) error {
	_, err := client.NewAdmin(u.url, servertest.AdminToken).Revoke(ctx, protocol.RevokeRequest{User: u.name, Credential: u.credential.ID()})
	return err
}

// askEdge sends a request with headers given as names and values, and returns the status and the body.
func askEdge(tb testing.TB, method, url, body string, headers ...string) (int, string) {
	tb.Helper()
	request, err := http.NewRequestWithContext(tb.Context(), method, url, strings.NewReader(body))
	require.NoError(tb, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	reply, err := http.DefaultClient.Do(request)
	require.NoError(tb, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	require.NoError(tb, err)
	return reply.StatusCode, string(text)
}

func awaitLog(tb testing.TB, worker *workerd.Worker, text string) {
	tb.Helper()
	require.Eventually(tb, func() bool { return strings.Contains(worker.Log(), text) }, time.Minute, 10*time.Millisecond, "the log lacks %s", text)
}
