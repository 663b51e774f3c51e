package sqlstore

import (
	"context"
	"database/sql"
	"reflect"
	"slices"
	"strings"

	"github.com/faceveil/faceveil/protocol"
)

// Insert implements server.Store. A credential that it has already catches up with the row's counts and times.
func (s *Store) Insert(ctx context.Context, rows ...protocol.Row) (int, error) {
	added := map[string]bool{}
	note := func(result *sql.Rows) error {
		var id string
		err := result.Scan(&id)
		added[id] = true
		return err
	}
	if err := s.engine.write(ctx, s.inserts(rows, note)); err != nil {
		return 0, err
	}
	known := slices.DeleteFunc(slices.Clone(rows), func(row protocol.Row) bool { return added[row.ID] || row.Destroyed() || !hasHistory(row) })
	return len(added), s.catchUp(ctx, known)
}

// inserts packs tombstones more tightly than other rows, since D1's free plan allows an expiry only 50 statements.
func (s *Store) inserts(rows []protocol.Row, scan func(*sql.Rows) error) (statements []statement) {
	size, tuplesOf := maxParameters/columnCount, wholeTuples
	if !slices.ContainsFunc(rows, holdsMoreThanItsID) {
		size, tuplesOf = maxParameters-columnCount+2, tombstoneTuples
	}
	for chunk := range slices.Chunk(rows, size) {
		q := s.query()
		tuples := strings.Join(tuplesOf(q, chunk), "), (")
		statements = append(statements, q.statement(insertRows+" VALUES ("+tuples+") ON CONFLICT DO NOTHING RETURNING id", scan))
	}
	return statements
}

func holdsMoreThanItsID(row protocol.Row) bool {
	return !reflect.DeepEqual(row, protocol.Row{ID: row.ID, Grant: row.ID})
}

func wholeTuples(q *query, rows []protocol.Row) (tuples []string) {
	for i := range rows {
		tuples = append(tuples, q.bind(values(&rows[i])...))
	}
	return tuples
}

// tombstoneTuples share the parameters of every column after the id and the grant.
func tombstoneTuples(q *query, rows []protocol.Row) (tuples []string) {
	blank := q.bind(values(&protocol.Row{})[2:]...)
	for _, row := range rows {
		id := q.bind(row.ID)
		tuples = append(tuples, id+", "+id+", "+blank)
	}
	return tuples
}
