//go:build unix

package backends_test

import (
	"syscall"
	"testing"

	"github.com/faceveil/faceveil/e2e/conformance"
	"github.com/faceveil/faceveil/e2e/pgtest"
	"github.com/faceveil/faceveil/server"
)

func TestBackendsConformanceSQLite(t *testing.T) { conform(t, "faceveil.db", 1) }

// The three nodes start at once, so they also race to migrate the empty database.
// It sorts as Danish, with runs of digits as numbers, since no query may count on the order of hexadecimal ids.
func TestBackendsConformancePostgres(t *testing.T) {
	conform(t, pgtest.Start(t).Collated("da-u-kn-true"), 3)
}

func TestBackendsConformanceThroughPgBouncer(t *testing.T) { conform(t, pgtest.Start(t).Pooled(), 2) }

func conform(t *testing.T, db string, count int) {
	s := newSite(t)
	s.secrets = append(s.secrets, server.GenerateSecret())
	nodes := make([]*node, count)
	restart := func() (urls []string) {
		for i, n := range nodes {
			if n != nil {
				n.stop(syscall.SIGKILL)
			}
			nodes[i] = s.launch(serveArgs(db, "--rate-limit=0", "--origin", conformance.Origins[1])...)
		}
		for _, n := range nodes {
			urls = append(urls, s.await(n).URL)
		}
		return urls
	}
	conformance.Run(t, conformance.Target{URLs: restart(), Secrets: s.secrets, Restart: restart})
}
