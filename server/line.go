package server

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/faceveil/faceveil/protocol"
)

// A credential and its renewals form a line. Their grant ids share the first lineDigits, and the rest counts up.
// The store takes each grant id once, so a credential has at most one successor, and keeps the ids of destroyed
// rows, so any earlier credential still names its line.
const lineDigits = 24

// lineOf is also the device id that applications see. It is random, and no secret: a grant rests on its MAC.
func lineOf(row protocol.Row) string { return row.Grant[:lineDigits] }

// successorGrant returns the grant id of the row's renewal.
func successorGrant(row protocol.Row) string { return laterGrant(row, 1) }

func laterGrant(row protocol.Row, renewals int) string {
	count, _ := strconv.ParseUint(row.Grant[lineDigits:], 16, 32) // stored ids are hexadecimal
	return fmt.Sprintf("%s%08x", lineOf(row), uint32(count)+uint32(renewals))
}

// lineFrom returns a credential's row as it is now, and the later ones of its line.
// It names each id, since what lies in a range depends on the database's collation.
func (r *Records) lineFrom(ctx context.Context, first protocol.Row) (line []protocol.Row, _ error) {
	const batch = 8
	for start := 0; ; start += batch {
		grants := make([]string, batch)
		for i := range grants {
			grants[i] = laterGrant(first, start+i)
		}
		rows, err := r.store.OfGrants(ctx, grants)
		line = append(line, rows...)
		if err != nil || !slices.ContainsFunc(rows, func(row protocol.Row) bool { return row.Grant == grants[batch-1] }) {
			return line, err
		}
	}
}

// endLines destroys the user's live credentials in the lines of these rows. It first takes each one's successor
// for itself, with a row that is destroyed from the start. A renewal has then either lost, or shows in the next listing.
func (r *Records) endLines(ctx context.Context, event Event, user string, members ...protocol.Row) (total int, err error) {
	// If a limit on queries cuts the call short, whole batches are done, and the next call carries on.
	const batch = 50
	lines := map[string]bool{}
	for _, row := range members {
		lines[lineOf(row)] = true
	}
	for {
		live, err := r.store.OfUser(ctx, user)
		live = slices.DeleteFunc(live, func(row protocol.Row) bool { return !lines[lineOf(row)] })
		if err != nil || len(live) == 0 {
			return total, err
		}
		for rows := range slices.Chunk(live, batch) {
			if _, err := r.store.Insert(ctx, tombstonesAfter(rows)...); err != nil {
				return total, err
			}
			destroyed, err := r.destroy(ctx, event, rows)
			if total += destroyed; err != nil {
				return total, err
			}
		}
	}
}

func isTombstone(row protocol.Row) bool { return row.ID == row.Grant }

func tombstonesAfter(rows []protocol.Row) []protocol.Row {
	tombstones := make([]protocol.Row, len(rows))
	for i, row := range rows {
		next := successorGrant(row)
		tombstones[i] = protocol.Row{ID: next, Grant: next}
	}
	// In one order, so that two nodes' inserts cannot each wait for the other.
	slices.SortFunc(tombstones, func(a, b protocol.Row) int { return strings.Compare(a.ID, b.ID) })
	return tombstones
}
