package maintain

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/faceveil/faceveil/server"
)

// auditRecord is what a restore needs of an event.
type auditRecord struct {
	Event                  server.Event
	Msg, Credential, Grant string
	Version                int
	// Time may have been removed or given another form by the program that logged it.
	Time any
}

func (r auditRecord) whole() bool { return r.Msg == server.AuditMessage && r.Version != 0 }

// stampLayout is how slog's default logger begins a line, in local time.
const stampLayout = "2006/01/02 15:04:05"

// at returns when the event happened, or now if the record does not say or says later.
func (r auditRecord) at(now time.Time) time.Time {
	text, _ := r.Time.(string)
	for _, layout := range []string{time.RFC3339, stampLayout} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil && at.Before(now) {
			return at
		}
	}
	return now
}

// Both of slog's forms escape the quotes in a value, and the text form quotes any value with a space or an equals
// sign. So once quoted values are dropped from a text, no user's name can pass for the start of a record.
var (
	jsonStart = regexp.MustCompile(`\{"time":`)
	textStart = regexp.MustCompile(`time=\d{4}-|\d{4}/\d\d/\d\d \d\d:\d\d:\d\d`)
	quoted    = regexp.MustCompile(`"(\\.|[^"\\])*"`)
	textAudit = regexp.MustCompile(`\b(msg=|INFO |WARN )` + server.AuditMessage + ` `)
)

// auditLine is what one line of a log holds. After a record that lost its newline, that is more than one record.
type auditLine struct {
	records []auditRecord
	// torn counts the records that stop short and are followed by another, as a crash or a full disk leaves them.
	torn int
	// damaged says that the line ends in something else that looks like a record.
	damaged bool
}

func parseAuditLine(line []byte) (parsed auditLine) {
	parse, parts := parseJSONRecords, splitBefore(jsonStart, line)
	// The plain search spares a JSON line the pattern, which costs more than decoding it.
	if bytes.Contains(line, []byte(server.AuditMessage+" ")) && textAudit.Match(line) {
		if bare := quoted.ReplaceAll(line, []byte(`""`)); textAudit.Match(bare) {
			parse, parts = parseTextRecord, splitBefore(textStart, bare)
		}
	}
	for i, part := range parts {
		records := parse(part)
		parsed.records = append(parsed.records, records...)
		switch {
		case records != nil || !bytes.Contains(part, []byte(server.AuditMessage)) || !bytes.Contains(part, []byte("credential")):
		case i < len(parts)-1:
			parsed.torn++
		default:
			parsed.damaged = true
		}
	}
	return parsed
}

func splitBefore(start *regexp.Regexp, line []byte) (parts [][]byte) {
	from := 0
	for _, match := range start.FindAllIndex(line, -1) {
		parts, from = append(parts, line[from:match[0]]), match[0]
	}
	return append(parts, line[from:])
}

// parseJSONRecords skips what a log collector puts around them.
func parseJSONRecords(part []byte) (records []auditRecord) {
	decoder := json.NewDecoder(bytes.NewReader(part[max(0, bytes.IndexByte(part, '{')):]))
	for {
		var record auditRecord
		if decoder.Decode(&record) != nil {
			return records
		}
		if record.whole() {
			records = append(records, record)
		}
	}
}

// parseTextRecord reads a record of slog's text handler, or of its default logger.
func parseTextRecord(part []byte) []auditRecord {
	if !textAudit.Match(part) {
		return nil
	}
	values := map[string]string{"time": string(part[:min(len(part), len(stampLayout))])}
	for field := range strings.FieldsSeq(string(part)) {
		if key, value, found := strings.Cut(field, "="); found {
			values[key] = value
		}
	}
	// The version comes last, so a collector's prefix for the next line may cling to it. Without one it stays 0.
	version, _ := strconv.Atoi(strings.TrimRightFunc(values["version"], func(r rune) bool { return r < '0' || r > '9' }))
	record := auditRecord{server.Event(values["event"]), server.AuditMessage, values["credential"], values["grant"], version, values["time"]}
	if !record.whole() || record.Event == "" {
		return nil
	}
	return []auditRecord{record}
}
