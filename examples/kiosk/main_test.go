package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

func TestWidgetKioskExample(t *testing.T) {
	s, keys := servertest.Start(t, server.Config{}), t.TempDir()
	people := synthetic.New(1, 512).People(2, 5, 0.8)
	alice, bob := people[0], people[1]
	kiosk := func(frames [][]float32, args ...string) (string, error) {
		var camera, out bytes.Buffer
		for _, frame := range frames {
			require.NoError(t, json.NewEncoder(&camera).Encode(frame))
		}
		err := run(t.Context(), append([]string{"-server", s.URL, "-keys", keys}, args...), &camera, &out)
		return strings.TrimSpace(out.String()), err
	}
	enroll := func(user string, frames [][]float32) error {
		grant, err := s.Admin.Grant(t.Context(), protocol.GrantRequest{User: user})
		require.NoError(t, err)
		_, err = kiosk(frames, "enroll", grant.Grant)
		return err
	}

	_, err := kiosk(alice[3:], "sign-in", "alice", "nonce")
	require.ErrorContains(t, err, "not enrolled")
	require.NoError(t, enroll("alice", alice[:3]))
	require.NoError(t, enroll("../bob", bob[:3]))
	require.ErrorContains(t, enroll("alice", bob[:3]), "already enrolled")

	token, err := kiosk(alice[3:], "sign-in", "alice", "nonce")
	require.NoError(t, err)
	claims, err := client.NewVerifier(s.URL, servertest.Origin).Verify(t.Context(), token, "nonce")
	require.NoError(t, err)
	assert.Equal(t, "alice", claims.Subject)
	_, err = kiosk(alice[3:], "sign-in", "../bob", "nonce")
	assert.Equal(t, protocol.CodeNoMatch, client.CodeOf(err))

	_, err = s.Admin.Erase(t.Context(), protocol.UserRequest{User: "alice"})
	require.NoError(t, err)
	_, err = kiosk(alice[3:], "sign-in", "alice", "nonce")
	assert.Equal(t, protocol.CodeRevoked, client.CodeOf(err))
	assert.NoError(t, enroll("alice", alice[:3]))
}

func TestBadFrames(t *testing.T) {
	for input, want := range map[string]string{
		`[1, 2] {"photo": "a.jpg", "error": "no_face", "message": "no face found"}`: `"a.jpg": no face found`,
		`{"model": "a", "embedding": [1]} {"model": "b", "embedding": [1]}`:         "frame 2 is from another model",

		`[1, null]`: "frame 1 has no number at index 1",
		`[1, "2"]`:  "frame 1 is neither",
		`[1, 2`:     "frame 1 is neither",
	} {
		_, _, err := look(strings.NewReader(input))
		assert.ErrorContains(t, err, want)
	}
}
