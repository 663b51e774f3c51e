package webtest

import (
	"bytes"
	"net"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Offline is the setting under which the face model's weights come from FACEVEIL_MODELS or the cache alone.
const Offline = "HF_HUB_OFFLINE=1"

// Run runs a program in a folder, and returns what it printed to standard output.
func Run(tb testing.TB, dir, program string, args ...string) string {
	tb.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), Offline)
	output, err := cmd.Output()
	require.NoError(tb, err, "%s\n%s%s", cmd, output, &stderr)
	return string(output)
}

// Background starts a program that runs until the test ends, and shows its output if the test fails.
// The function that it returns stops the program sooner, and gives that output.
func Background(tb testing.TB, cmd *exec.Cmd) (stop func() string) {
	tb.Helper()
	// Waiting for the pipe to close also waits for the program's children, which may still write to its folders.
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, 20*time.Second
	require.NoError(tb, cmd.Start())
	stop = sync.OnceValue(func() string {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return output.String()
	})
	tb.Cleanup(func() {
		if printed := stop(); tb.Failed() {
			tb.Logf("%s printed:\n%s", cmd, printed)
		}
	})
	return stop
}

// FreePort returns a loopback port for a program that must be told its origin before it starts.
func FreePort(tb testing.TB) string {
	tb.Helper()
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	require.NoError(tb, probe.Close())
	return strconv.Itoa(probe.Addr().(*net.TCPAddr).Port)
}

// WaitForPort returns once something listens on a loopback port.
func WaitForPort(tb testing.TB, port string) {
	tb.Helper()
	require.Eventually(tb, func() bool {
		connection, err := net.Dial("tcp", "127.0.0.1:"+port)
		return err == nil && connection.Close() == nil
	}, time.Minute, 50*time.Millisecond)
}
