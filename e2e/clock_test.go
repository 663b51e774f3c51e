package e2e

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/e2e/workerd"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

func TestSDKSignsInAfterTheServersClockIsSetBack(t *testing.T) {
	var ahead atomic.Int64
	app := webtest.Start(t, server.Config{Now: func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }})
	d, face := openDevice(t, chromium.Start(t), app), synthetic.New(1, servertest.Policy.Dim).Stranger()
	require.Empty(t, d.enroll("ada", [][]float32{face}).Code)
	ahead.Store(int64(time.Hour))
	// The token is from the future, so it is not checked.
	require.Empty(t, chromium.Call[refusal](d.Page, `(embedding) => refusal(() => face.signIn({ user: "ada", nonce: "n", embedding }))`, face).Code)
	ahead.Store(0)
	for range 2 {
		assert.Empty(t, d.signIn("ada", face).Code)
	}
}

// A Worker's clock cannot be moved, so its database starts with an old mark, and one that a fast clock gave "user-0".
func TestBackendsWorkerErasesAfterAFastClock(t *testing.T) {
	ctx, hash := t.Context(), sha256.Sum256([]byte("user-0"))
	worker := workerd.Start(t, workerd.Options{Edit: func(dir string, _ map[string]any) {
		marks := fmt.Appendf(nil, "INSERT INTO faceveil_erasures VALUES (0, %d), (%d, %d);",
			time.Now().Add(-time.Hour).UnixMicro(), binary.BigEndian.Uint32(hash[:])>>12, time.Now().AddDate(1, 0, 0).UnixMicro())
		require.NoError(t, os.WriteFile(filepath.Join(dir, "migrations", "9999_marks.sql"), marks, 0o644))
	}})
	for range 2 {
		user := newEdgeUser(t, worker, 0, servertest.Policy.Dim)
		grant, err := worker.Admin.Grant(ctx, protocol.GrantRequest{User: user.name, Origin: servertest.Origin})
		require.NoError(t, err)
		_, err = worker.Admin.Erase(ctx, protocol.UserRequest{User: user.name})
		require.NoError(t, err)
		_, err = worker.Client.Enroll(ctx, client.Enrollment{Grant: grant.Grant, Embeddings: [][]float32{user.face}})
		assert.Equal(t, protocol.CodeGrantExpired, client.CodeOf(err))
	}
}
