package sqlstore

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/faceveil/faceveil/protocol"
)

func TestAnExpirysTombstonesTakeFewStatements(t *testing.T) {
	rows := make([]protocol.Row, 250)
	for i := range rows {
		rows[i] = protocol.Row{ID: strconv.Itoa(i), Grant: strconv.Itoa(i)}
	}
	store := newStore(nil, d1Dialect)
	tombstones := store.inserts(rows, nil)
	rows[249].User = "ann"
	mixed := store.inserts(rows, nil)
	assert.Len(t, tombstones, 3)
	assert.Contains(t, mixed[len(mixed)-1].args, "ann")
	for _, s := range append(tombstones, mixed...) {
		assert.LessOrEqual(t, len(s.args), maxParameters)
	}
}
