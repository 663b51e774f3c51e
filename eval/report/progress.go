package report

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Progress returns a function that shows how much of a job is done, from 0 to 1, and one that clears the bar.
// Both are safe for concurrent use. They write nothing unless w is a terminal and the job outlasts half a second.
func Progress(w io.Writer, job string) (update func(done float64), finish func()) {
	file, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return func(float64) {}, func() {}
	}
	const steps = 1000
	showAt := time.Now().Add(500 * time.Millisecond)
	bar := sync.OnceValue(func() *progressbar.ProgressBar {
		return progressbar.NewOptions(steps, progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(job),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
	})
	// A bar that cannot be drawn is no reason to stop the job.
	update = func(done float64) {
		if time.Now().After(showAt) {
			_ = bar().Set(min(int(done*steps), steps-1))
		}
	}
	return update, func() {
		if time.Now().After(showAt) {
			_ = bar().Finish()
		}
	}
}
