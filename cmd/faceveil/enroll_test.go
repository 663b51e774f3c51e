package main

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/embedfile"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

// enrollRows runs the command with a grant of the node, and returns where the credential file should be.
func enrollRows(t *testing.T, node *servertest.Server, url string, rows any) (string, error) {
	text, err := json.Marshal(rows)
	require.NoError(t, err)
	samples, credential := filepath.Join(t.TempDir(), "rows.json"), filepath.Join(t.TempDir(), "ann.credential")
	require.NoError(t, os.WriteFile(samples, text, 0o600))
	cmd := newEnrollCommand()
	cmd.SetOut(io.Discard)
	cmd.SetErr(io.Discard)
	cmd.SetArgs([]string{"--server", url, "--grant", node.NewGrant(t, "ann"), "--credential", credential, samples})
	return credential, cmd.ExecuteContext(t.Context())
}

func TestEnrollRefusesWhatWouldAdmitOthers(t *testing.T) {
	node, people := servertest.Start(t, server.Config{}), synthetic.New(1, 512).People(2, 2, 0.8)
	raw, err := binary.Append(nil, binary.LittleEndian, people[0][0][:128])
	require.NoError(t, err)
	for cause, rows := range map[string]any{
		"rows 1, 2 and row 3": append(people[0][:2:2], people[1][0]),
		"raw bytes":           [512]byte(raw),
	} {
		credential, err := enrollRows(t, node, node.URL, rows)
		require.ErrorContains(t, err, cause)
		assert.NoFileExists(t, credential)
	}
}

func TestEnrollKeepsAKeyThatMayBeEnrolled(t *testing.T) {
	node, stranger := servertest.Start(t, server.Config{}), servertest.Start(t, server.Config{})
	var tries atomic.Int32
	// The first reply is lost, and the repeat reaches a node with another secret.
	balancer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != protocol.PathEnroll:
			node.ServeHTTP(w, r)
		case tries.Add(1) == 1:
			node.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusGatewayTimeout)
		default:
			stranger.ServeHTTP(w, r)
		}
	}))
	defer balancer.Close()
	face := synthetic.New(1, 512).Stranger()
	path, err := enrollRows(t, node, balancer.URL, face)
	require.ErrorIs(t, err, client.ErrUnconfirmed)
	require.Equal(t, protocol.CodeBadGrant, client.CodeOf(err))

	kept, err := readCredentialFile(path)
	require.NoError(t, err)
	_, err = node.Client.SignIn(t.Context(), kept.Credential, face, "")
	require.NoError(t, err)
}

func TestThePolicyAndTheCredentialGiveTheLength(t *testing.T) {
	node, samples := servertest.Start(t, server.Config{}), synthetic.New(1, 512).People(1, 3, 0.9)[0]
	var withIDs [][]float32
	for _, sample := range samples {
		withIDs = append(withIDs, append([]float32{7}, sample...))
	}
	credential, err := enrollRows(t, node, node.URL, withIDs)
	require.NoError(t, err)

	probe := filepath.Join(t.TempDir(), "probe.bin")
	raw, err := binary.Append(nil, binary.LittleEndian, samples[0])
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(probe, raw, 0o600))
	cmd := newVerifyCommand()
	cmd.SetOut(io.Discard)
	cmd.SetArgs([]string{"--credential", credential, "--dtype", "float32", probe})
	require.NoError(t, cmd.ExecuteContext(t.Context()))
}

func TestSamplesKeepTheirModel(t *testing.T) {
	read := func(content, wanted string) (string, error) {
		path := filepath.Join(t.TempDir(), "samples.jsonl")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		_, model, err := readSamples(embedfile.Options{}, path, wanted)
		return model, err
	}
	line := func(model string) string {
		return `{"photo":"a.jpg","model":"` + model + `","embedding":[1,2,3]}` + "\n"
	}

	for _, c := range [][3]string{
		{line("sface") + line("sface"), "", "sface"},
		{line("sface"), "sface", "sface"},
		{"[1,2,3]", "mine", "mine"},
		{`{"model":"ArcFace R100","embedding":[1,2,3]}`, "mine", "mine"},
	} {
		model, err := read(c[0], c[1])
		require.NoError(t, err)
		assert.Equal(t, c[2], model)
	}
	_, err := read(line("face-api"), "sface")
	require.ErrorContains(t, err, `from the model "face-api", and "sface" is wanted`)
	_, err = read(line("sface")+line("face-api"), "")
	require.ErrorContains(t, err, "line 2: the embedding is from the model")
}
