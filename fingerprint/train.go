package fingerprint

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Limits on the prints that train one model. The lower one is two each of two fingers, and the upper one keeps
// Dim within core.MaxDim.
const (
	MinTraining = 4
	MaxTraining = 3800
)

// Train fits a model to prints: about three of each finger that it is to recognise, in any order and unlabelled.
// A model tells fingers apart, so it needs two or more.
//
// progress, unless nil, is told the share of the comparisons that is done, from several goroutines.
// The eigendecomposition that follows them cannot be cancelled.
func Train(ctx context.Context, prints []*Print, progress func(done float64)) (*Model, error) {
	if err := checkTrainingSize(len(prints)); err != nil {
		return nil, err
	}
	kernel, err := kernelMatrix(ctx, prints, progress)
	if err != nil {
		return nil, err
	}
	if isOneFinger(kernel) {
		return nil, errors.New("the training prints seem to be of one finger, and a model needs two or more: add another")
	}
	axes, err := principalAxes(kernel)
	if err != nil {
		return nil, err
	}
	return newModel(cylinderCodes(prints), axes), nil
}

func cylinderCodes(prints []*Print) []*cylinderCode {
	codes := make([]*cylinderCode, len(prints))
	for i, p := range prints {
		codes[i] = p.cylinderCode()
	}
	return codes
}

func checkTrainingSize(n int) error {
	if n < MinTraining || n > MaxTraining {
		return fmt.Errorf("a model takes %d to %d training prints, not %d: give about three each of two or more fingers",
			MinTraining, MaxTraining, n)
	}
	return nil
}

// kernelMatrix is equation 2 of Jin et al.
func kernelMatrix(ctx context.Context, prints []*Print, progress func(float64)) (*mat.SymDense, error) {
	kernel := mat.NewSymDense(len(prints), nil)
	comparisons := float64(len(prints) * (len(prints) + 1) / 2)
	var done atomic.Int64
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range prints {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			match := newMatcher()
			for j := i; j < len(prints); j++ {
				score := match.score(p.cylinderCode(), prints[j].cylinderCode(), wholePrint)
				kernel.SetSym(i, j, float64(match.kernelValue(score))/kernelUnit)
			}
			if progress != nil {
				progress(float64(done.Add(int64(len(prints)-i))) / comparisons)
			}
			return nil
		})
	}
	return kernel, group.Wait()
}

// isOneFinger reports whether over three quarters of the pairs match. Centring would remove what they share,
// and the model would refuse their owner.
func isOneFinger(kernel *mat.SymDense) bool {
	matched := float64(tables().kernel[kernelSteps*leastResemblance/scoreUnit]) / kernelUnit
	n, matches := kernel.SymmetricDim(), 0
	for i := range n {
		for j := range i {
			if kernel.At(i, j) > matched {
				matches++
			}
		}
	}
	pairs := n * (n - 1) / 2
	return 4*matches > 3*pairs
}

// principalAxes centres the kernel matrix in place and returns its unit eigenvectors by falling eigenvalue,
// all but the constant one.
func principalAxes(kernel *mat.SymDense) ([]int16, error) {
	n := kernel.SymmetricDim()
	size, means, row := float64(n), make([]float64, n), make([]float64, n)
	for i := range means {
		means[i] = floats.Sum(mat.Row(row, i, kernel)) / size
	}
	// Centring gives the constant vector the eigenvalue 0, which repeated prints give to others too.
	// Taking 2 from every entry moves it to −2n, below all the rest.
	offset := floats.Sum(means)/size - 2
	for i := range n {
		for j := i; j < n; j++ {
			kernel.SetSym(i, j, kernel.At(i, j)-means[i]-means[j]+offset)
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(kernel, true) {
		return nil, errors.New("the eigendecomposition of the training prints did not converge")
	}
	axes := make([]int16, 0, n*(n-1))
	for column := n - 1; column > 0; column-- {
		for _, weight := range mat.Col(row, column, eigen.RawQ()) {
			axes = append(axes, int16(min(math.Round(weight*unit), math.MaxInt16)))
		}
	}
	return axes, nil
}
