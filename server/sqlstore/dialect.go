package sqlstore

import (
	"database/sql"
	"strconv"
	"strings"
)

// dialect is the little that differs in the databases' SQL.
type dialect struct {
	// parameter comes before a parameter's number. SQLite takes $1 for a name, and D1 has no named parameters.
	parameter string
	// blobAs, if set, is the function through which a BLOB is selected.
	blobAs string
	// tables selects the names of the database's tables.
	tables string
	// lock, where a transaction needs it, shuts out the other nodes that take it until the transaction ends.
	lock []statement
	// lockUser is the same for one user's hash.
	lockUser func(hash int) []statement
}

func (d dialect) blob(column string) string { return d.blobAs + "(" + column + ")" }

// query gathers the arguments of one statement while its text is put together.
type query struct {
	parameter string
	args      []any
}

func (s *Store) query() *query { return &query{parameter: s.dialect.parameter} }

// bind returns the parameters that stand for the values, with commas between them.
func (q *query) bind(values ...any) string {
	list := make([]string, len(values))
	for i, value := range values {
		q.args = append(q.args, value)
		list[i] = q.parameter + strconv.Itoa(len(q.args))
	}
	return strings.Join(list, ", ")
}

func (q *query) bindIDs(ids []string) string {
	values := make([]any, len(ids))
	for i, id := range ids {
		values[i] = id
	}
	return q.bind(values...)
}

func (q *query) statement(text string, scan func(*sql.Rows) error) statement {
	return statement{text, q.args, scan}
}

func number(constant int64) string { return strconv.FormatInt(constant, 10) }
