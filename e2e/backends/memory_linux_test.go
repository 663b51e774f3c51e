package backends_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/synthetic"
)

func TestBackendsMatchStreams(t *testing.T) {
	const thousands = 100
	s := newSite(t)
	s.run("keygen", "-o", "key")
	template := s.run("protect", "--key=key", s.writeJSON("row.json", synthetic.New(1, 512).Stranger())) + "\n"
	require.NoError(t, os.WriteFile(s.path("one.fvt"), []byte(template), 0o600))

	var scores strings.Builder
	cmd := s.command("match", "one.fvt", "-")
	cmd.Stdout = &scores
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	part := []byte(strings.Repeat(template, 1000))
	for range thousands {
		_, err := input.Write(part)
		require.NoError(t, err)
	}
	// The peak that Wait reports starts at this process's own.
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	require.NoError(t, err)
	require.NoError(t, input.Close())
	require.NoError(t, cmd.Wait())

	assert.Equal(t, thousands*1000, strings.Count(scores.String(), "1.000000\n"))
	kilobytes, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	require.NoError(t, err)
	assert.Less(t, kilobytes<<10, thousands*len(part)/2)
}

func TestBackendsVerifyRefusesADataSetUnread(t *testing.T) {
	s, rows := newSite(t), synthetic.New(1, 512).People(1, 3, 0.8)[0]
	s.run(s.enrollArgs(s.serve("faceveil.db"), "ann", rows)...)
	args := s.verifyArgs("ann", rows[0])
	require.NoError(t, os.Truncate(s.path("row.json"), 1<<30))
	s.fails(2, "larger than 16 MiB", args...)
}
