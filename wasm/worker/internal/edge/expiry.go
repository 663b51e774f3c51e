//go:build js && wasm

package edge

import (
	"context"

	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
	"github.com/faceveil/faceveil/server/sqlstore"
)

// maxExpired is how many credentials one run destroys. Their events fill 22 invocations' logs (see loader/log.ts),
// and Cloudflare lets a run make 32 invocations.
const maxExpired = 1500

// ExpireUnused destroys credentials that have gone unused for too long, if the settings name a period.
func (w *Worker) ExpireUnused(ctx context.Context) error {
	if w.expireAfter == 0 {
		return nil
	}
	w.store.room = maxExpired
	expired, err := w.Expire(ctx, w.expireAfter)
	Log.Info("expired unused credentials", "count", expired, "finished", err == nil && w.store.room > 0)
	return err
}

// rationedStore shows an expiry only so many unused credentials. The next run finds the rest.
type rationedStore struct {
	*sqlstore.Store
	room int
}

func (s *rationedStore) Page(ctx context.Context, filter server.Filter, after string, limit int) ([]protocol.Row, error) {
	if filter.ActiveBefore == 0 {
		return s.Store.Page(ctx, filter, after, limit)
	}
	rows, err := s.Store.Page(ctx, filter, after, min(limit, s.room))
	s.room -= len(rows)
	return rows, err
}
