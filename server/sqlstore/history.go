package sqlstore

import (
	"context"
	"slices"
	"strings"

	"github.com/faceveil/faceveil/protocol"
)

func hasHistory(row protocol.Row) bool {
	return row.LastUsed != 0 || row.Attempts != protocol.Attempts{}
}

// catchUp raises the counts and times of live credentials to those of their copies, and lowers none. Failures in a
// row that a later success has cleared stay cleared, unless they disabled the copy.
func (s *Store) catchUp(ctx context.Context, copies []protocol.Row) error {
	const columns = "copy_id, copy_grant, copy_failures, copy_lifetime_failures, copy_last_challenge, copy_wait_until, copy_last_used_at"
	raise := func(column string) string {
		return column + " = CASE WHEN copy_" + column + " > " + column + " THEN copy_" + column + " ELSE " + column + " END"
	}
	var statements []statement
	for chunk := range slices.Chunk(copies, maxParameters/(strings.Count(columns, ",")+1)) {
		q, tuples := s.query(), make([]string, len(chunk))
		for i, row := range chunk {
			tuples[i] = "(" + q.bind(row.ID, row.Grant)
			for _, value := range history(&row) {
				tuples[i] += ", CAST(" + q.bind(value) + " AS BIGINT)"
			}
			tuples[i] += ")"
		}
		statements = append(statements, q.statement("WITH copies ("+columns+") AS (VALUES "+strings.Join(tuples, ", ")+`)
			UPDATE faceveil_credentials SET
				failures = CASE WHEN copy_failures > failures
					AND (copy_last_challenge > last_used_at OR copy_failures >= `+number(protocol.MaxFailuresInARow+countBias)+`)
					THEN copy_failures ELSE failures END,
				`+raise("lifetime_failures")+", "+raise("last_challenge")+", "+raise("wait_until")+", "+raise("last_used_at")+`
			FROM copies WHERE id = copy_id AND grant_id = copy_grant AND `+live+" RETURNING id", ignore))
	}
	return s.engine.write(ctx, statements)
}

// history returns, as they are stored, the columns that sign-ins change.
func history(r *protocol.Row) []any {
	return []any{r.Failures + countBias, r.LifetimeFailures + countBias, max(r.LastChallenge, never), max(r.WaitUntil, never), max(r.LastUsed, never)}
}
