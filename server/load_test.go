//go:build unix

package server_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/core"
	"github.com/faceveil/faceveil/e2e/pgtest"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/sqlstore"
)

var keepDir = flag.String("keep", "", "a folder in which BenchmarkLoad keeps its SQLite files for the next run")

const loadClients = 64

// BenchmarkLoad signs in over loopback HTTP from 64 clients in this process. One operation is a challenge and a
// sign-in. "map" is a Go map, the limit for any store; "memory" is SQLite with no file.
//
//	go test ./server -run '^$' -bench Load -benchtime 10000x
func BenchmarkLoad(b *testing.B) {
	for _, c := range []struct {
		policy server.Policy
		active int
		sizes  []int
	}{
		{servertest.Builtin(b, "sface")[0], 20_000, []int{100_000, 1_000_000}},
		{servertest.Builtin(b, "face-api")[0], 4_000, []int{10_000, 100_000}},
	} {
		b.Run(c.policy.Model, func(b *testing.B) {
			crowd := newCrowd(b, c.policy, c.active)
			b.Run("map", func(b *testing.B) { crowd.signIn(b, crowd.enrolled) })
			b.Run("memory", func(b *testing.B) { crowd.signIn(b, crowd.fill(b, sqlstore.Memory, c.active)) })
			for _, size := range c.sizes {
				b.Run(fmt.Sprint("sqlite-", size), func(b *testing.B) {
					path := filepath.Join(cmp.Or(*keepDir, b.TempDir()), fmt.Sprint(c.policy.Model, size, ".db"))
					crowd.signIn(b, crowd.fill(b, path, size))
				})
			}
			b.Run(fmt.Sprint("postgres-", c.sizes[0]), func(b *testing.B) { crowd.signIn(b, crowd.fill(b, pgtest.Start(b).URL, c.sizes[0])) })
		})
	}
}

// crowd is the devices that sign in. They share one template, which costs the server no less.
type crowd struct {
	config   server.Config
	template []byte
	keys     []ed25519.PrivateKey
	ids      []string
	enrolled *mapStore
	http     *http.Client
}

func newCrowd(b *testing.B, policy server.Policy, size int) *crowd {
	// Fixed, so that a kept file still opens.
	secretBytes := sha256.Sum256(nil)
	secrets, err := server.ParseSecrets(base64.StdEncoding.EncodeToString(secretBytes[:]))
	require.NoError(b, err)
	key, err := core.NewKey(secretBytes[:])
	require.NoError(b, err)
	profile, _, err := policy.Resolve()
	require.NoError(b, err)
	protector, err := core.NewProtector(key, profile)
	require.NoError(b, err)
	template, err := protector.Protect(synthetic.New(1, policy.Dim).Stranger())
	require.NoError(b, err)
	plain, err := template.MarshalBinary()
	require.NoError(b, err)

	c := &crowd{template: plain, enrolled: &mapStore{}, http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: loadClients}}}
	c.config = server.Config{
		Store: c.enrolled, Secrets: secrets, Policies: []server.Policy{policy}, Audit: slog.New(slog.NewJSONHandler(io.Discard, nil)),
	}
	node := servertest.Start(b, c.config)
	for i := range size {
		seed := sha256.Sum256(fmt.Append(nil, i))
		key := ed25519.NewKeyFromSeed(seed[:])
		grant, err := node.Grant(b.Context(), protocol.GrantRequest{User: fmt.Sprint("user-", i)})
		require.NoError(b, err)
		request := protocol.EnrollRequest{Grant: grant.Grant, Profile: profile.String(), PublicKey: protocol.Encode(key[ed25519.SeedSize:])}
		request.Template = servertest.Encrypt(b, c.template, request.Grant, request.BoundBytes(servertest.Origin))
		request.Signature = protocol.Encode(ed25519.Sign(key, request.SignedBytes(servertest.Origin)))
		var reply protocol.EnrollResponse
		require.NoError(b, c.post(node.URL+protocol.PathEnroll, request, &reply))
		c.keys, c.ids = append(c.keys, key), append(c.ids, reply.Credential)
	}
	return c
}

// fill spreads the crowd evenly among other rows of the same size.
func (c *crowd) fill(b *testing.B, name string, size int) server.Store {
	store, random := servertest.OpenStore(b, name), rand.New(rand.NewPCG(1, 1))
	if _, err := store.Get(b.Context(), c.ids[len(c.ids)-1]); err == nil {
		return store
	}
	for ids := range slices.Chunk(c.ids, 500) {
		var rows []protocol.Row
		for _, id := range ids {
			row, err := c.enrolled.Get(b.Context(), id)
			require.NoError(b, err)
			for range size / len(c.ids) {
				rows = append(rows, row)
				row.ID = fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
				row.Grant, row.User = row.ID, row.ID
			}
		}
		_, err := store.Insert(b.Context(), rows...)
		require.NoError(b, err)
	}
	return store
}

func (c *crowd) signIn(b *testing.B, store server.Store) {
	config := c.config
	config.Store = store
	url, order := servertest.Start(b, config).URL, rand.Perm(len(c.ids))
	var clients sync.WaitGroup
	turns, latencies := make(chan int), make([][]time.Duration, loadClients)
	for client := range loadClients {
		clients.Go(func() {
			for device := range turns {
				start := time.Now()
				var challenge protocol.ChallengeResponse
				err := c.post(url+protocol.PathChallenge, protocol.ChallengeRequest{Credential: c.ids[device]}, &challenge)
				request := protocol.SignInRequest{Credential: c.ids[device], Challenge: challenge.Challenge}
				if err == nil {
					request.Template = servertest.Encrypt(b, c.template, request.Challenge, request.BoundBytes(servertest.Origin))
				}
				request.Signature = protocol.Encode(ed25519.Sign(c.keys[device], request.SignedBytes(servertest.Origin)))
				if err := cmp.Or(err, c.post(url+protocol.PathSignIn, request, new(protocol.SignInResponse))); err != nil {
					b.Error(err)
				}
				latencies[client] = append(latencies[client], time.Since(start))
			}
		})
	}
	cpuBefore := processCPU(b)
	for i := 0; b.Loop(); i++ {
		turns <- order[i%len(order)]
	}
	close(turns)
	clients.Wait()
	b.ReportMetric((processCPU(b)-cpuBefore).Seconds()*1000/float64(b.N), "cpu-ms")
	all := slices.Concat(latencies...)
	slices.Sort(all)
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "sign-ins/s")
	b.ReportMetric(all[len(all)*99/100].Seconds()*1000, "p99-ms")
}

// processCPU includes the clients' work. Unlike a rate, it changes little when other programs run.
func processCPU(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func (c *crowd) post(url string, request, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	response, err := c.http.Post(url, "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusOK {
		return cmp.Or(err, fmt.Errorf("%s", body))
	}
	return json.Unmarshal(body, reply)
}

// mapStore does the least that enrolling and signing in need.
type mapStore struct {
	server.Store
	rows sync.Map
}

func (m *mapStore) Enroll(_ context.Context, row protocol.Row, _ int64) (bool, error) {
	m.rows.Store(row.ID, row)
	return true, nil
}

func (m *mapStore) Get(_ context.Context, id string) (protocol.Row, error) {
	row, _ := m.rows.Load(id)
	return row.(protocol.Row), nil
}

func (*mapStore) Count(context.Context, server.Attempt) (protocol.Attempts, bool, error) {
	return protocol.Attempts{}, true, nil
}

func (*mapStore) SecretIDs(context.Context) (sealing, registered []string, err error) {
	return nil, nil, nil
}

func (*mapStore) ClaimSecret(context.Context, string) (bool, error) { return true, nil }

func (*mapStore) LastErasure(context.Context) (int64, error) { return 0, nil }
