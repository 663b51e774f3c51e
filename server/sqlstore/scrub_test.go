//go:build !js

package sqlstore_test

import (
	"database/sql"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/slow"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

var marker = regexp.MustCompile(`<(record|user) \d{6}>`)

// markersOnDisk reads the database and its log as a thief would.
func markersOnDisk(t *testing.T, path string) map[string]bool {
	found := map[string]bool{}
	for _, name := range []string{path, path + "-wal"} {
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		for _, match := range marker.FindAll(data, -1) {
			found[string(match)] = true
		}
	}
	return found
}

func markedRow(n, size int, random *rand.Rand) protocol.Row {
	id, record := fmt.Sprintf("%016x%016x", random.Uint64(), n), fmt.Sprintf("<record %06d>", n)
	return protocol.Row{
		ID: id, Grant: id, User: fmt.Sprintf("%x<user %06d>", random.Uint32(), n), Label: strings.Repeat("l", random.IntN(40)),
		Secret: "a", Record: []byte(strings.Repeat(record, size/len(record))), Created: 1,
	}
}

// Rows grow, shrink and move between pages first, since that is how SQLite comes to hold stray copies.
func TestBackendsErasedRecordsLeaveTheFile(t *testing.T) {
	slow.Skip(t)
	for _, size := range []int{200, 1100, 16500} {
		path, random := filepath.Join(t.TempDir(), "faceveil.db"), rand.New(rand.NewPCG(1, uint64(size)))
		store := servertest.OpenStore(t, path)
		var live, erased []protocol.Row
		for round := range 10 {
			for range min(1000, 500_000/size) {
				live = append(live, markedRow(len(live)+len(erased), size, random))
			}
			_, err := store.Insert(t.Context(), live...)
			require.NoError(t, err)
			random.Shuffle(len(live), func(i, j int) { live[i], live[j] = live[j], live[i] })
			var attempts sync.WaitGroup
			for i, row := range live[:len(live)/2] {
				attempts.Go(func() {
					now := time.Now().UnixMicro()
					_, _, err := store.Count(t.Context(), server.Attempt{Credential: row.ID, Challenge: now, Time: now, Failed: (i+round)%2 == 0})
					assert.NoError(t, err)
				})
			}
			attempts.Wait()
			var ids []string
			for _, row := range live[:len(live)/3] {
				ids, erased = append(ids, row.ID), append(erased, row)
			}
			live = live[len(ids):]
			_, err = store.Destroy(t.Context(), ids, math.MaxInt64)
			require.NoError(t, err)
		}

		found, lingering := markersOnDisk(t, path), []string(nil)
		require.True(t, found[marker.FindString(string(live[0].Record))], "the search finds a live record")
		for _, row := range erased {
			for _, text := range []string{marker.FindString(string(row.Record)), marker.FindString(row.User)} {
				if found[text] {
					lingering = append(lingering, text)
				}
			}
		}
		assert.Empty(t, lingering, "of %d erased records of %d bytes", len(erased), size)
	}
}

func TestBackendsScrubOutlastsAReader(t *testing.T) {
	path := filepath.Join(t.TempDir(), "faceveil.db")
	store, row := servertest.OpenStore(t, path), markedRow(1, 1100, rand.New(rand.NewPCG(1, 1)))
	_, err := store.Insert(t.Context(), row)
	require.NoError(t, err)
	backup, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	defer backup.Close()
	reading, err := backup.Begin()
	require.NoError(t, err)
	require.NoError(t, reading.QueryRow("SELECT count(*) FROM faceveil_credentials").Scan(new(int)))

	_, err = store.Destroy(t.Context(), []string{row.ID}, math.MaxInt64)
	require.NoError(t, err)
	require.NotEmpty(t, markersOnDisk(t, path))
	require.NoError(t, reading.Rollback())
	assert.Eventually(t, func() bool { return len(markersOnDisk(t, path)) == 0 }, time.Minute, 50*time.Millisecond)
}

// Every write waits for a checkpoint, which takes as long as the log has pages.
func TestBackendsAttemptsKeepTheLogShort(t *testing.T) {
	const rows, pageBytes = 100, 4096
	path, random := filepath.Join(t.TempDir(), "faceveil.db"), rand.New(rand.NewPCG(1, 1))
	store := servertest.OpenStore(t, path)
	for n := range rows {
		row, now := markedRow(n, 1100, random), time.Now().UnixMicro()
		_, err := store.Insert(t.Context(), row)
		require.NoError(t, err)
		_, counted, err := store.Count(t.Context(), server.Attempt{Credential: row.ID, Challenge: now, Time: now})
		require.NoError(t, err)
		require.True(t, counted)
	}
	log, err := os.Stat(path + "-wal")
	require.NoError(t, err)
	assert.Less(t, log.Size(), int64(250*pageBytes))
}
