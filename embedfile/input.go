package embedfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
)

const (
	maxWord    = 1 << 10
	endOfInput = 0
)

// input is text that is taken a byte or a word at a time, straight from a reader's buffer.
type input struct {
	r       *bufio.Reader
	window  int    // bytes that the last fill saw
	ahead   []byte // the part of them that is not taken yet
	drained bool   // nothing follows them
	line    int
	err     error // of reading
}

func (in *input) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", in.line, fmt.Errorf(format, args...))
}

// fill makes in.ahead hold more than the longest word, or all that is left.
func (in *input) fill() {
	if len(in.ahead) > maxWord || in.drained {
		return
	}
	if _, in.err = in.r.Discard(in.window - len(in.ahead)); in.err == nil {
		in.ahead, in.err = peek(in.r, in.r.Size())
	}
	if end := bytes.IndexByte(in.ahead, 0); end >= 0 {
		in.ahead, in.err = in.ahead[:end], in.errorf("binary data follows in a text file")
	}
	in.window, in.drained = len(in.ahead), len(in.ahead) < in.r.Size()
}

func (in *input) peek() byte {
	if len(in.ahead) == 0 {
		if in.fill(); len(in.ahead) == 0 {
			return endOfInput
		}
	}
	return in.ahead[0]
}

func (in *input) next() byte {
	c := in.peek()
	if c == '\n' {
		in.line++
	}
	in.ahead = in.ahead[min(1, len(in.ahead)):]
	return c
}

// word takes the bytes up to the next blank or punctuation. They are valid until the next read.
func (in *input) word() []byte {
	in.fill()
	end := 0
	for end < len(in.ahead) && end <= maxWord && !endsWord[in.ahead[end]] {
		end++
	}
	word := in.ahead[:end]
	in.ahead = in.ahead[end:]
	return word
}

// skipSpace passes blanks and comments, and returns the next byte without taking it.
func (in *input) skipSpace() byte {
	for {
		switch c := in.peek(); c {
		case ' ', '\t', '\r', '\n':
			in.next()
		case '#', '/', '`':
			for c != '\n' && c != endOfInput {
				c = in.next()
			}
		default:
			return c
		}
	}
}

var endsWord = func() (ends [256]bool) {
	for _, c := range []byte("\x00 \t\r\n,;:=[]{}()\"'") {
		ends[c] = true
	}
	return ends
}()

// returnsAsNewlines serves the bare carriage returns with which spreadsheets on the Mac can still end lines.
// It works on bytes: mapping runes would make one character of all the letters of a legacy code page.
type returnsAsNewlines struct{ text io.Reader }

func (r returnsAsNewlines) Read(p []byte) (int, error) {
	n, err := r.text.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
