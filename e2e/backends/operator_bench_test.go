//go:build unix

package backends_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/maintain"
	"github.com/faceveil/faceveil/server/sqlstore"
)

// BenchmarkGroups has 20 attributes of 40 values each. The people are enough for calibrate to craft tries.
func BenchmarkGroups(b *testing.B) {
	const people, samples, attributes, values = 500, 4, 20, 40
	s, random := newSite(b), rand.New(rand.NewPCG(1, 1))
	s.writeNPY("rows.npy", slices.Concat(synthetic.New(1, 128).People(people, samples, 0.7)...), 1)
	var labels, groups bytes.Buffer
	groups.WriteString("identity")
	for attribute := range attributes {
		fmt.Fprint(&groups, ",a", attribute)
	}
	for person := range people {
		labels.WriteString(strings.Repeat(fmt.Sprintf("p%d\n", person), samples))
		fmt.Fprint(&groups, "\np", person)
		for range attributes {
			fmt.Fprint(&groups, ",v", random.IntN(values))
		}
	}
	require.NoError(b, os.WriteFile(s.path("labels.txt"), labels.Bytes(), 0o600))
	require.NoError(b, os.WriteFile(s.path("groups.csv"), groups.Bytes(), 0o600))
	for _, args := range [][]string{{"eval"}, {"calibrate", "--fmr=1e-4", "--model=test"}} {
		args = append(args, "rows.npy", "--labels=labels.txt", "--seed=1")
		b.Run(args[0]+"/together", func(b *testing.B) { timeCommand(b, s, args...) })
		b.Run(args[0]+"/grouped", func(b *testing.B) { timeCommand(b, s, append(args, "--groups=groups.csv")...) })
	}
}

// BenchmarkMaintain gives each run a SQLite file of its own, since a repeat would find little to do.
func BenchmarkMaintain(b *testing.B) {
	s := newSite(b)
	s.writeHistory(10_000, 20)
	s.secrets = append([]server.Secret{server.GenerateSecret()}, s.secrets...)
	for _, args := range [][]string{{"import", "export.jsonl"}, {"export"}, {"reseal"}, {"restore", "audit.log"}} {
		b.Run(args[0], func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				db := "--db=" + b.TempDir() + "/faceveil.db"
				if args[0] != "import" {
					s.run("import", db, "export.jsonl")
				}
				b.StartTimer()
				s.run(append(args, db)...)
			}
		})
	}
}

// writeHistory writes export.jsonl, and an audit.log of what followed: one user in ten is erased, and the others sign in.
// Repeats of that make the log long.
func (s *site) writeHistory(credentials, repeats int) {
	var export, audit bytes.Buffer
	node := servertest.Start(s, server.Config{
		Secrets: s.secrets, Store: servertest.OpenStore(s, sqlstore.Memory), Audit: slog.New(slog.NewJSONHandler(&audit, nil)),
	})
	face, people := synthetic.New(1, servertest.Policy.Dim).Stranger(), make([]person, credentials)
	for i := range people {
		people[i] = person{node.Enroll(s, fmt.Sprint("user-", i), [][]float32{face}), face}
	}
	_, err := maintain.Job{Records: node.Records}.Export(s.Context(), &export)
	require.NoError(s, err)
	audit.Reset()
	for i, p := range people {
		if i%10 == 0 {
			_, err = node.Erase(s.Context(), protocol.UserRequest{User: p.User})
		} else {
			_, err = node.Client.SignIn(s.Context(), p.Credential, face, "")
		}
		require.NoError(s, err)
	}
	require.NoError(s, os.WriteFile(s.path("export.jsonl"), export.Bytes(), 0o600))
	require.NoError(s, os.WriteFile(s.path("audit.log"), bytes.Repeat(audit.Bytes(), repeats), 0o600))
}
