package server

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/faceveil/faceveil/protocol"
)

// page reads one step of a pass over the store, and says where the next one starts.
func (r *Records) page(ctx context.Context, filter Filter, request protocol.BatchRequest) (rows []protocol.Row, next string, err error) {
	limit := cmp.Or(request.Limit, protocol.MaxBatchRows)
	if limit < 0 || limit > protocol.MaxBatchRows {
		return nil, "", badRequest("limit must be from 1 to %d", protocol.MaxBatchRows)
	}
	if request.After != "" {
		if err := checkID("after", request.After); err != nil {
			return nil, "", err
		}
	}
	rows, err = r.store.Page(ctx, filter, request.After, limit)
	return rows, nextAfter(rows, limit), err
}

func nextAfter(rows []protocol.Row, limit int) string {
	if len(rows) < limit {
		return ""
	}
	return rows[len(rows)-1].ID
}

// Secrets counts the records under each secret. One with none left, and that no node writes with, can be dropped.
func (r *Records) Secrets(ctx context.Context) (reply protocol.SecretList, err error) {
	counts, err := r.store.CountBySecret(ctx)
	if err != nil {
		return reply, err
	}
	for i, keys := range r.keys {
		reply.Secrets = append(reply.Secrets, protocol.SecretUse{ID: keys.id, Records: counts[keys.id], Held: true, Writes: i == 0})
		delete(counts, keys.id)
	}
	for _, id := range slices.Sorted(maps.Keys(counts)) {
		reply.Secrets = append(reply.Secrets, protocol.SecretUse{ID: id, Records: counts[id]})
	}
	return reply, nil
}

// Reseal moves one batch of records to the first secret. Sign-ins go on meanwhile.
func (r *Records) Reseal(ctx context.Context, request protocol.BatchRequest) (reply protocol.ResealResponse, err error) {
	rows, next, err := r.page(ctx, Filter{NotSealedBy: r.keys.writer().id}, request)
	if err != nil {
		return reply, err
	}
	reply.Next = next
	var resealed []protocol.Row
	for _, row := range rows {
		template, err := r.keys.open(&row)
		if err != nil {
			reply.Unreadable = append(reply.Unreadable, row.ID)
			continue
		}
		r.keys.seal(&row, template)
		resealed = append(resealed, row)
	}
	if reply.Resealed, err = r.store.Reseal(ctx, r.keys.writer().id, resealed); err != nil {
		return reply, err
	}
	r.audit(ctx, EventReseal, nil, slog.Int("rows", reply.Resealed), slog.String("secret", r.keys.writer().id))
	return reply, nil
}

// Export returns one batch of rows, still sealed, with the destroyed ones among them.
func (r *Records) Export(ctx context.Context, request protocol.BatchRequest) (reply protocol.ExportResponse, err error) {
	rows, next, err := r.page(ctx, Filter{}, request)
	if err != nil {
		return reply, err
	}
	r.audit(ctx, EventExport, nil, slog.Int("rows", len(rows)))
	return protocol.ExportResponse{Rows: append([]protocol.Row{}, rows...), Next: next}, nil
}

// Import adds one batch of exported rows, or none if any does not open under this server's secrets.
// It never revives a credential or lowers its counts, so it is safe to repeat.
func (r *Records) Import(ctx context.Context, request protocol.ImportRequest) (reply protocol.ImportResponse, err error) {
	if len(request.Rows) > protocol.MaxBatchRows {
		return reply, badRequest("an import takes at most %d rows", protocol.MaxBatchRows)
	}
	var remains []protocol.Row
	for _, row := range request.Rows {
		if err := r.checkRow(&row); err != nil {
			return reply, err
		}
		if row.Destroyed() {
			remains = append(remains, row)
		}
	}
	if reply.Added, err = r.store.Insert(ctx, request.Rows...); err != nil {
		return reply, err
	}
	destroyed, err := r.store.Destroy(ctx, idsOf(remains), anyTime)
	if err != nil {
		return reply, err
	}
	for _, row := range destroyed {
		r.audit(ctx, EventRevoke, &row)
	}
	reply.Destroyed = len(destroyed)
	r.audit(ctx, EventImport, nil, slog.Int("rows", reply.Added))
	return reply, nil
}

func (r *Records) checkRow(row *protocol.Row) error {
	if err := cmp.Or(checkID("id", row.ID), checkID("grant", row.Grant)); err != nil {
		return err
	}
	if row.Destroyed() {
		// A live row that has lost its record must not pass for an order to destroy the stored one.
		if row.User+row.Origin+row.Label+row.Consent+row.Profile+row.Secret+string(row.PublicKey) != "" {
			return badRequest("row %s has no record, so it may hold only id and grant", row.ID)
		}
	} else if _, err := r.keys.open(row); err != nil {
		return refuse(protocol.CodeBadRecord, fmt.Sprintf("row %s: %v", row.ID, err))
	}
	numbers := []int64{row.Created, row.LastUsed, row.LastChallenge, row.WaitUntil, int64(row.Failures), int64(row.LifetimeFailures)}
	if slices.Min(numbers) < 0 || slices.Max(numbers) >= anyTime ||
		row.Failures > protocol.MaxFailuresInARow || row.LifetimeFailures > protocol.MaxLifetimeFailures {
		return badRequest("row %s has a time or a count out of range", row.ID)
	}
	return cmp.Or(checkText("label", row.Label, protocol.MaxText), checkText("consent", row.Consent, protocol.MaxText))
}
