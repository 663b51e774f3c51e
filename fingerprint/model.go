package fingerprint

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
)

const (
	kernelSigma = 0.5 // σ of the paper's equations 2 and 4

	// Relaxation divides a pair's support by the number of other pairs, so on a small print one chance agreement
	// counts for much. A model divides as for a print of this many cylinders, or more.
	wholePrint = 30

	// leastResemblance is about twice the score of two fingers.
	leastResemblance = scoreUnit / 32
	// A stranger finds a better score by chance among more prints, so each doubling past 32 asks for this much more.
	resemblanceStep = scoreUnit / 640

	// Every scheme ignores a vector's length. The projection of a finger that was not in training is short and
	// mere noise, yet in a small model it often points at some user. So each vector ends in a ballast of fixed
	// length whose signs hash the print. It outweighs noise, and a true match outweighs it.
	ballastDim   = 8 * sha256.Size
	ballastValue = 0.01 / 16 // a length of 0.01, over the root of ballastDim
)

// Model maps the prints of a closed set of fingers to vectors. It holds the descriptors of its training prints,
// so it is biometric data, and prints as redacted. Train and ReadModel make one. It is safe for concurrent use.
type Model struct{ hidden[training] }

type training struct {
	prints []*cylinderCode
	axes   []int16 // the eigenvectors one after another, in units
}

func newModel(prints []*cylinderCode, axes []int16) *Model {
	return &Model{hide(&training{prints, axes})}
}

func (m *Model) prints() []*cylinderCode { return m.reveal().prints }
func (m *Model) axes() []int16           { return m.reveal().axes }

// Format keeps the descriptors out of logs.
func (Model) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "fingerprint.Model(redacted)") }

// Dim is the length of the model's vectors: 255 more than the number of training prints.
func (m *Model) Dim() int { return len(m.prints()) - 1 + ballastDim }

// ErrUnknownFinger is the refusal of a print that a Model cannot tell from a stranger's.
var ErrUnknownFinger = errors.New("the print resembles no finger that the model was trained on")

// Embed returns the vector of a print: equations 3 to 5 of Jin et al., then the ballast. One model and one print give
// the same bits on every platform and in every release.
//
// It returns ErrUnknownFinger unless the print resembles one of the training prints. A credential from any other
// print would mostly refuse its owner, and let strangers in. Its other error is ErrHuddled.
func (m *Model) Embed(p *Print) ([]float32, error) {
	if err := checkUnits(p.points()); err != nil {
		return nil, err
	}
	code := p.cylinderCode()
	scores := m.scores(code)
	if !m.knows(code, scores) {
		return nil, ErrUnknownFinger
	}
	return m.project(code, scores), nil
}

// EmbedUnchecked is Embed for any finger. It is for measuring how strangers score, never for enrolment.
func (m *Model) EmbedUnchecked(p *Print) []float32 {
	code := p.cylinderCode()
	return m.project(code, m.scores(code))
}

// scores compares a print with each training print.
func (m *Model) scores(code *cylinderCode) []int64 {
	match, scores := newMatcher(), make([]int64, len(m.prints()))
	for i, trained := range m.prints() {
		scores[i] = match.score(code, trained, wholePrint)
	}
	return scores
}

// knows also takes the training prints themselves, as a small one scores little even against itself.
func (m *Model) knows(code *cylinderCode, scores []int64) bool {
	least := int64(leastResemblance + resemblanceStep*bits.Len(uint(len(m.prints())/32)))
	return slices.ContainsFunc(scores, func(score int64) bool { return score >= least }) ||
		slices.ContainsFunc(m.prints(), func(trained *cylinderCode) bool { return trained.digest == code.digest })
}

func (m *Model) project(code *cylinderCode, scores []int64) []float32 {
	t, n := tables(), len(m.prints())
	row := make([]int64, n)
	var sum int64
	for i, score := range scores {
		row[i] = t.kernelValue(score)
		sum += row[i]
	}
	// Exact axes would cancel the mean by themselves; rounded ones would let some through.
	for i := range row {
		row[i] -= sum / int64(n)
	}
	vector := make([]float32, 0, m.Dim())
	for axis := range n - 1 {
		var dot int64
		for i, weight := range m.axes()[axis*n:][:len(row)] {
			dot += row[i] * int64(weight)
		}
		vector = append(vector, float32(float64(dot)/(kernelUnit*unit)))
	}
	for bit := range ballastDim {
		sign := 1 - 2*int(code.digest[bit/8]>>(bit%8)&1)
		vector = append(vector, float32(sign)*ballastValue)
	}
	return vector
}

// kernelValue is exp(−(1 − S)²/2σ²) in kernel units, interpolated from the table.
func (t *lookup) kernelValue(score int64) int64 {
	const step = scoreUnit / kernelSteps
	below, above := int64(t.kernel[score/step]), int64(t.kernel[score/step+1])
	return below + (above-below)*(score%step)/step
}
