package sqlstore

import (
	"context"
	"database/sql"
)

// MarkErased implements server.Store.
func (s *Store) MarkErased(ctx context.Context, user string, at, keepFrom int64) error {
	// Two writes, since in one transaction two nodes could each hold a row that the other waits for.
	prune, mark := s.query(), s.query()
	err := s.engine.write(ctx, []statement{
		prune.statement("DELETE FROM faceveil_erasures WHERE erased_at < "+prune.bind(keepFrom)+" RETURNING user_hash", counting(new(int))),
	})
	if err != nil {
		return err
	}
	return s.engine.write(ctx, []statement{mark.statement(`INSERT INTO faceveil_erasures (user_hash, erased_at) VALUES (`+mark.bind(userHash(user), at)+`)
		ON CONFLICT (user_hash) DO UPDATE SET erased_at = excluded.erased_at WHERE faceveil_erasures.erased_at < excluded.erased_at
		RETURNING user_hash`, counting(new(int)))})
}

// ErasedAt implements server.Store.
func (s *Store) ErasedAt(ctx context.Context, user string) (at int64, err error) {
	q := s.query()
	err = s.engine.read(ctx, q.statement("SELECT erased_at FROM faceveil_erasures WHERE user_hash = "+q.bind(userHash(user)), func(rows *sql.Rows) error {
		return rows.Scan(&at)
	}))
	return at, err
}
