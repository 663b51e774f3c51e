// Package chromium drives a real headless Chromium from tests, and records what its pages send.
package chromium

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// Browser is one Chromium process with an empty profile. It ends with the test.
type Browser struct{ ctx context.Context }

// Start launches the browser that FACEVEIL_CHROMIUM names, or else the one on PATH.
func Start(tb testing.TB, extra ...chromedp.ExecAllocatorOption) *Browser {
	tb.Helper()
	// chromedp's defaults turn background networking off, and the sandbox too, but only for root.
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
	}, extra)
	if name := os.Getenv("FACEVEIL_CHROMIUM"); name != "" {
		path, err := exec.LookPath(name)
		require.NoError(tb, err, "FACEVEIL_CHROMIUM")
		options = append(options, chromedp.ExecPath(path))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	tb.Cleanup(stop)
	ctx, cancel := chromedp.NewContext(allocator)
	tb.Cleanup(cancel)
	require.NoError(tb, chromedp.Do(ctx), "install Chromium, or name it in FACEVEIL_CHROMIUM")
	// A browser that is killed leaves children writing to the profile while it is being removed.
	tb.Cleanup(func() { _ = chromedp.Cancel(ctx) })
	return &Browser{ctx: ctx}
}

// Webcam gives the browser a camera that loops a .y4m or .mjpeg file, and lets every page use it.
func Webcam(path string) chromedp.ExecAllocatorOption {
	return func(a *chromedp.ExecAllocator) {
		chromedp.Flag("use-fake-device-for-media-stream", true)(a)
		chromedp.Flag("use-fake-ui-for-media-stream", true)(a)
		chromedp.Flag("use-file-for-fake-video-capture", path)(a)
	}
}
