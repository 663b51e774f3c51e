package chromium

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// stepTimeout only keeps a broken test from hanging, so it is far above what a loaded machine needs.
const stepTimeout = 3 * time.Minute

// Request is one request as the browser sent it.
type Request struct {
	Method, URL string
	Headers     map[string]any
	Body        []byte
}

// Page is a tab. The tabs of one Browser share their storage and cache.
type Page struct {
	// Context runs any chromedp action or command on the tab.
	Context context.Context

	tb       testing.TB
	mu       sync.Mutex
	requests []Request
	errors   []string
}

// Open loads a URL in a new tab, after any set-up actions. The tab closes with the test.
func (b *Browser) Open(tb testing.TB, url string, setup ...chromedp.Action[chromedp.Void]) *Page {
	tb.Helper()
	p := &Page{tb: tb}
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithListener(p.recordRequest))
	p.Context = ctx
	tb.Cleanup(func() {
		cancel()
		if tb.Failed() {
			tb.Logf("console errors at %s: %q", url, p.Errors())
		}
	})
	require.NoError(tb, chromedp.Do(ctx))
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err == nil {
				p.recordError(message)
			}
		}
	}()
	p.Do(append(setup, chromedp.Navigate(url))...)
	return p
}

func (p *Page) recordRequest(event any) {
	sent, ok := event.(*network.EventRequestWillBeSent)
	if !ok {
		return
	}
	request := Request{Method: sent.Request.Method, URL: sent.Request.URL, Headers: sent.Request.Headers}
	for _, entry := range sent.Request.PostDataEntries {
		request.Body = append(request.Body, entry.Bytes...)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, request)
}

func (p *Page) recordError(message chromedp.ConsoleMessage) {
	if message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleException {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.errors = append(p.errors, message.Text)
	}
}

// Requests returns every request of the tab so far, to any host.
func (p *Page) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

// Errors returns the console's errors so far: exceptions, CSP violations and failed requests.
func (p *Page) Errors() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.errors)
}

// Do runs actions, and fails the test if one fails.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.tb.Helper()
	Run(p, chromedp.Steps(actions...))
}

// Run returns an action's value, and fails the test if the action fails.
func Run[T any](p *Page, action chromedp.Action[T]) T {
	p.tb.Helper()
	ctx, cancel := context.WithTimeout(p.Context, stepTimeout)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	require.NoError(p.tb, err)
	return value
}

// Call calls a JavaScript function, which may be async. Arguments and result travel as JSON.
func Call[T any](p *Page, function string, args ...any) T {
	p.tb.Helper()
	encoded, err := json.Marshal(append([]any{}, args...))
	require.NoError(p.tb, err)
	return Run(p, chromedp.Evaluate[T](fmt.Sprintf("(%s)(...%s)", function, encoded), chromedp.EvalAwaitPromise))
}

// Wait returns once a JavaScript expression is truthy. Unlike chromedp.Poll, it works under a CSP without eval.
func (p *Page) Wait(expression string) {
	p.tb.Helper()
	Call[chromedp.Void](p, fmt.Sprintf(`async (source, deadline) => {
		while (!(await (%s))) {
			if (Date.now() > deadline) throw new Error("still false: " + source + "\n" + document.body.innerText);
			await new Promise((resolve) => setTimeout(resolve, 20));
		}
	}`, expression), expression, time.Now().Add(stepTimeout/2).UnixMilli())
}

// Screenshot saves the whole page as name.png in the folder that FACEVEIL_SCREENSHOTS names, if it is set.
func (p *Page) Screenshot(name string) {
	p.tb.Helper()
	if dir := os.Getenv("FACEVEIL_SCREENSHOTS"); dir != "" {
		require.NoError(p.tb, os.MkdirAll(dir, 0o755))
		require.NoError(p.tb, os.WriteFile(filepath.Join(dir, name+".png"), Run(p, chromedp.FullScreenshot(100)), 0o644))
	}
}

// Command sends the tab one command of the DevTools protocol.
func Command[Params, Result any](p *Page, method cdp.Command[Params, Result], params Params) (result Result) {
	p.tb.Helper()
	p.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) (err error) {
		result, err = chromedp.Call(ctx, method, params)
		return err
	}))
	return result
}

// NoCache is an action that makes the tab ask the server for every file.
func NoCache() chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: true})
		return err
	})
}

// ColorScheme is an action that makes the tab prefer "light" or "dark".
func ColorScheme(scheme string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		return err
	})
}
