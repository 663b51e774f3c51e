package sqlstore

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/faceveil/faceveil/protocol"
)

const (
	description = `id, grant_id, failures, lifetime_failures, last_challenge, wait_until, last_used_at, created_at,
		secret_id, user_id, origin, label, consent, profile`
	insertRows = "INSERT INTO faceveil_credentials (" + description + ", public_key, record, user_hash)"
	// noRecord is selected in place of a record that is not needed.
	noRecord = "NULL"
	// columnCount is the length of what values returns.
	columnCount = 17

	live = `secret_id <> ''`
)

// When SQLite moves entries between pages it can leave a copy in a page's unused space, where secure_delete never
// looks. It moves a row only when one on its page grows, and it stores small integers in fewer bytes, so the numbers
// that change are kept within one size. That also lets an attempt rewrite one page, however long the record.
const (
	// countBias is added to counts, since 0 and 1 take no byte and 2 to 127 take one.
	countBias = 2
	// never stands for the time 0. It is the least number that takes eight bytes, and lies in 1974.
	never int64 = 1 << 47
)

// userHash stands for the user in the index, whose entries do move. It holds no name, though it can confirm a guess.
func userHash(user string) int {
	sum := sha256.Sum256([]byte(user))
	return int(binary.BigEndian.Uint32(sum[:]) >> 12)
}

// values returns the columns of description, then public_key, record and user_hash.
func values(r *protocol.Row) []any {
	return slices.Concat([]any{r.ID, r.Grant}, history(r), []any{
		r.Created, r.Secret, r.User, r.Origin, r.Label, r.Consent, r.Profile, blob(r.PublicKey), blob(r.Record), userHash(r.User),
	})
}

// blob makes an empty value NULL, which D1's driver does not do for a nil slice.
func blob(value []byte) any {
	if len(value) == 0 {
		return nil
	}
	return value
}

func scanRow(rows *sql.Rows) (r protocol.Row, err error) {
	err = rows.Scan(
		&r.ID, &r.Grant, &r.Failures, &r.LifetimeFailures, &r.LastChallenge, &r.WaitUntil, &r.LastUsed, &r.Created,
		&r.Secret, &r.User, &r.Origin, &r.Label, &r.Consent, &r.Profile, (*blobColumn)(&r.PublicKey), (*blobColumn)(&r.Record),
	)
	r.Attempts, r.LastUsed = loadedAttempts(r.Attempts), loadedTime(r.LastUsed)
	return r, err
}

// blobColumn scans a BLOB, or the hexadecimal text that D1 is asked for. NULL is empty text there.
type blobColumn []byte

func (r *blobColumn) Scan(column any) (err error) {
	switch value := column.(type) {
	case []byte:
		*r = bytes.Clone(value)
	case string:
		*r, err = hex.AppendDecode(nil, []byte(value))
	}
	return err
}

func loadedAttempts(stored protocol.Attempts) protocol.Attempts {
	return protocol.Attempts{
		Failures: max(0, stored.Failures-countBias), LifetimeFailures: max(0, stored.LifetimeFailures-countBias),
		LastChallenge: loadedTime(stored.LastChallenge), WaitUntil: loadedTime(stored.WaitUntil),
	}
}

func loadedTime(stored int64) int64 {
	if stored <= never {
		return 0
	}
	return stored
}
