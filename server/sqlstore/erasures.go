package sqlstore

import (
	"context"
	"database/sql"

	"github.com/faceveil/faceveil/protocol"
)

// everyone is the user_hash of the mark that stands for all the dropped ones. Without it, a grant would outlast its
// erasure if a fast clock had issued the one or dropped the other.
const everyone = "-1"

// raiseMark ends an insert of a mark.
const raiseMark = ` ON CONFLICT (user_hash) DO UPDATE SET erased_at = excluded.erased_at
	WHERE faceveil_erasures.erased_at < excluded.erased_at RETURNING user_hash`

// MarkErased implements server.Store.
func (s *Store) MarkErased(ctx context.Context, user string, at, keepFrom int64) error {
	merge, mark := s.query(), s.query()
	// Separate writes, since in one transaction two nodes could each hold a row that the other waits for.
	for _, write := range [][]statement{
		{merge.statement("INSERT INTO faceveil_erasures (user_hash, erased_at) SELECT "+everyone+", erased_at FROM faceveil_erasures WHERE erased_at < "+
			merge.bind(keepFrom)+" ORDER BY erased_at DESC LIMIT 1"+raiseMark, ignore)},
		{{"DELETE FROM faceveil_erasures WHERE user_hash <> " + everyone +
			" AND erased_at <= (SELECT erased_at FROM faceveil_erasures WHERE user_hash = " + everyone + ") RETURNING user_hash", nil, ignore}},
		s.holding(user, mark.statement("INSERT INTO faceveil_erasures (user_hash, erased_at) VALUES ("+mark.bind(userHash(user), at)+")"+raiseMark, ignore)),
	} {
		if err := s.engine.write(ctx, write); err != nil {
			return err
		}
	}
	return nil
}

// Enroll implements server.Store.
func (s *Store) Enroll(ctx context.Context, row protocol.Row, lastErasure int64) (bool, error) {
	q, added := s.query(), 0
	err := s.engine.write(ctx, s.holding(row.User, q.statement(insertRows+" SELECT "+q.bind(values(&row)...)+
		" WHERE ("+selectMark(q, row.User)+") <= "+q.bind(lastErasure)+" ON CONFLICT DO NOTHING RETURNING id", counting(&added))))
	return added > 0 && err == nil, err
}

// holding keeps a user's enrolments and erasures from overlapping, where the database runs writes side by side.
func (s *Store) holding(user string, write statement) []statement {
	if s.dialect.lockUser == nil {
		return []statement{write}
	}
	return append(s.dialect.lockUser(userHash(user)), write)
}

const selectHighestMark = "SELECT coalesce(max(erased_at), 0) FROM faceveil_erasures"

func selectMark(q *query, user string) string {
	return selectHighestMark + " WHERE user_hash IN (" + q.bind(userHash(user)) + ", " + everyone + ")"
}

// ErasedAt implements server.Store.
func (s *Store) ErasedAt(ctx context.Context, user string) (at int64, err error) {
	q := s.query()
	err = s.engine.read(ctx, q.statement(selectMark(q, user), func(rows *sql.Rows) error { return rows.Scan(&at) }))
	return at, err
}

// LastErasure implements server.Store.
func (s *Store) LastErasure(ctx context.Context) (at int64, err error) {
	err = s.engine.read(ctx, statement{selectHighestMark, nil, func(rows *sql.Rows) error { return rows.Scan(&at) }})
	return at, err
}
