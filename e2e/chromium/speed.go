package chromium

import (
	"context"
	"encoding/json"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/tracing"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// SlowProcessor is an action that makes the tab's own thread so many times as slow. It does not reach Web Workers.
func SlowProcessor(times float64) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetCPUThrottlingRate, emulation.SetCPUThrottlingRateParams{Rate: times})
		return err
	})
}

// LongestTask times the tasks on the tab's own thread while work runs. A page itself hears only of those over 50 ms.
func (p *Page) LongestTask(work func()) time.Duration {
	p.tb.Helper()
	const mark = "the tab's own thread"
	ctx, cancel := context.WithCancel(p.Context)
	defer cancel()
	var trace [][]byte
	complete := make(chan bool, 1)
	require.NoError(p.tb, chromedp.Listen(ctx, func(event any) {
		switch event := event.(type) {
		case *tracing.EventDataCollected:
			for _, raw := range event.Value {
				trace = append(trace, raw)
			}
		case *tracing.EventTracingComplete:
			complete <- !event.DataLossOccurred
		}
	}))
	_, err := chromedp.Call(ctx, tracing.Start, tracing.StartParams{TraceConfig: &tracing.TraceConfig{
		IncludedCategories: []string{"disabled-by-default-devtools.timeline", "blink.user_timing"},
	}})
	require.NoError(p.tb, err)
	Call[chromedp.Void](p, `(name) => void performance.mark(name)`, mark)
	work()
	_, err = chromedp.Call(ctx, tracing.End, cdp.Empty{})
	require.NoError(p.tb, err)
	require.True(p.tb, <-complete, "part of the trace was lost")

	type thread struct{ Pid, Tid int }
	var own thread
	longest := map[thread]float64{}
	for _, raw := range trace {
		var event struct {
			thread
			Name string
			Dur  float64 // in microseconds
		}
		require.NoError(p.tb, json.Unmarshal(raw, &event))
		switch event.Name {
		case mark:
			own = event.thread
		case "RunTask":
			longest[event.thread] = max(longest[event.thread], event.Dur)
		}
	}
	require.Positive(p.tb, longest[own], "the trace holds no task of the tab")
	return time.Duration(longest[own]) * time.Microsecond
}
