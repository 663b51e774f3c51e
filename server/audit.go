package server

import (
	"context"
	"log/slog"

	"github.com/faceveil/faceveil/protocol"
)

// Event is the "event" attribute of an audit record, whose message is AuditMessage.
type Event string

const (
	// AuditMessage tells audit records from other lines of a shared log.
	AuditMessage = "audit"
	// AuditVersion is the "version" attribute of each record. It rises if a restore must read them differently.
	AuditVersion = 1
)

// The events. Only a signed attempt that was counted leaves one, so strangers cannot fill the log.
const (
	EventGrant   Event = "grant"
	EventEnroll  Event = "enroll"
	EventRenew   Event = "renew"
	EventSignIn  Event = "sign_in"
	EventNoMatch Event = "no_match"
	EventDisable Event = "disable"
	EventRevoke  Event = "revoke"
	EventErase   Event = "erase"
	EventExpire  Event = "expire"
	EventReseal  Event = "reseal"
	EventExport  Event = "export"
	EventImport  Event = "import"
)

// Final reports whether the event ends a credential for good, so that it must be replayed on a restored backup.
// Such events are logged at slog.LevelWarn, and the others at slog.LevelInfo.
func (e Event) Final() bool {
	return e == EventDisable || e == EventRevoke || e == EventErase || e == EventExpire
}

func (r *Records) audit(ctx context.Context, event Event, row *protocol.Row, details ...slog.Attr) {
	attrs := append(make([]slog.Attr, 0, 8), slog.String("event", string(event)))
	if row != nil {
		for _, name := range [...][2]string{{"credential", row.ID}, {"grant", row.Grant}, {"user", row.User}} {
			if name[1] != "" {
				attrs = append(attrs, slog.String(name[0], name[1]))
			}
		}
	}
	if admin := callerOf(ctx).admin; admin > 0 {
		attrs = append(attrs, slog.Int("admin", admin))
	}
	level := slog.LevelInfo
	if event.Final() {
		level = slog.LevelWarn
	}
	attrs = append(append(attrs, details...), slog.Int("version", AuditVersion))
	r.auditLog.LogAttrs(ctx, level, AuditMessage, attrs...)
}
