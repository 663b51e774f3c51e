package fingerprint

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// These tests hold the integer code to the published formulas, written out in floating point.

func (p point) radians() float64 { return float64(p.angle) * 2 * math.Pi / 256 }

func angleBetween(a, b float64) float64 { return math.Remainder(a-b, 2*math.Pi) }

func distanceTo(p point, x, y float64) float64 { return math.Hypot(float64(p.x)-x, float64(p.y)-y) }

func logistic(v, mu, tau float64) float64 { return 1 / (1 + math.Exp(-tau*(v-mu))) }

// distanceToHull needs no hull: a convex set is as far away as the best direction that separates it.
func distanceToHull(points []point, x, y float64) (distance float64) {
	for step := range 720 {
		sin, cos := math.Sincos(float64(step) * math.Pi / 360)
		gap := math.Inf(1)
		for _, p := range points {
			gap = min(gap, (x-float64(p.x))*cos+(y-float64(p.y))*sin)
		}
		distance = max(distance, gap)
	}
	return distance
}

func referenceCell(points []point, centre point, x, y float64, section int) (sum float64) {
	const sigmaS, sigmaD, height = 28.0 / 3, 2 * math.Pi / 9, 2 * math.Pi / 6
	normal := func(z float64) float64 { return math.Erfc(-z/sigmaD/math.Sqrt2) / 2 }
	for _, p := range points {
		if d := distanceTo(p, x, y); p != centre && d <= 3*sigmaS {
			alpha := angleBetween(-math.Pi+(float64(section)+0.5)*height, angleBetween(centre.radians(), p.radians()))
			sum += math.Exp(-d*d/(2*sigmaS*sigmaS)) / (sigmaS * math.Sqrt(2*math.Pi)) *
				(normal(alpha+height/2) - normal(alpha-height/2))
		}
	}
	return sum
}

func TestCylindersFollowTheFormulas(t *testing.T) {
	points, err := quantise(touch(1, 1))
	require.NoError(t, err)
	var set, offPrint int
	for _, c := range describe(points, MaxMinutiae) {
		sin, cos := math.Sincos(c.radians())
		for cell := range 64 {
			i, j := (float64(cell%8)-3.5)*140/8, (float64(cell/8)-3.5)*140/8
			x, y := float64(c.x)+cos*i+sin*j, float64(c.y)-sin*i+cos*j
			inBase, valid := math.Hypot(i, j) <= 70, c.valid>>cell&1 == 1
			require.Equal(t, inBase, baseMask>>cell&1 == 1)
			if outside := distanceToHull(points, x, y); math.Abs(outside-50) > 1 {
				require.Equal(t, inBase && outside <= 50, valid)
			}
			if inBase && !valid {
				offPrint++
			}
			for section, word := range c.cells {
				if sum := referenceCell(points, c.point, x, y, section); math.Abs(sum-0.01) > 1e-4 {
					require.Equal(t, valid && sum >= 0.01, word>>cell&1 == 1)
				}
				set += int(word >> cell & 1)
			}
		}
	}
	assert.Greater(t, set, 300)
	assert.Greater(t, offPrint, 20)
}

type referencePair struct {
	a, b           point
	local, relaxed float64
}

func referenceLocal(a, b cylinder) float64 {
	shared := a.valid & b.valid
	var inA, inB, differ float64
	for section := range 6 {
		inA += float64(bits.OnesCount64(a.cells[section] & shared))
		inB += float64(bits.OnesCount64(b.cells[section] & shared))
		differ += float64(bits.OnesCount64((a.cells[section] ^ b.cells[section]) & shared))
	}
	if float64(bits.OnesCount64(shared)) < 0.6*52 || inA+inB == 0 ||
		math.Abs(angleBetween(a.radians(), b.radians())) > math.Pi/2+1e-9 {
		return 0
	}
	return 1 - math.Sqrt(differ)/(math.Sqrt(inA)+math.Sqrt(inB))
}

func referenceRho(t, k referencePair) float64 {
	length := func(p, q point) float64 { return distanceTo(p, float64(q.x), float64(q.y)) }
	radial := func(p, q point) float64 { return p.radians() - math.Atan2(float64(p.y-q.y), float64(q.x-p.x)) }
	d1 := math.Abs(length(t.a, k.a) - length(t.b, k.b))
	d2 := math.Abs(angleBetween(t.a.radians()-k.a.radians(), t.b.radians()-k.b.radians()))
	d3 := math.Abs(angleBetween(radial(t.a, k.a), radial(t.b, k.b)))
	return logistic(d1, 5, -1.6) * logistic(d2, math.Pi/12, -30) * logistic(d3, math.Pi/12, -30)
}

// referenceSimilarity also reports whether the score hangs on a tie, which the formulas leave open.
func referenceSimilarity(a, b *Print) (score float64, tied bool) {
	var pairs []referencePair
	for _, p := range a.cylinderCode().cylinders {
		for _, q := range b.cylinderCode().cylinders {
			local := referenceLocal(p, q)
			pairs = append(pairs, referencePair{p.point, q.point, local, local})
		}
	}
	slices.SortFunc(pairs, func(p, q referencePair) int { return cmp.Compare(q.local, p.local) })
	n := min(len(a.cylinderCode().cylinders), len(b.cylinderCode().cylinders))
	tied, pairs = pairs[n-1].local-pairs[n].local < 1e-4, pairs[:n]
	for range 5 {
		before := slices.Clone(pairs)
		for t := range pairs {
			var support float64
			for k := range pairs {
				if k != t {
					support += referenceRho(before[t], before[k]) * before[k].relaxed
				}
			}
			pairs[t].relaxed = 0.5*before[t].relaxed + 0.5*support/float64(n-1)
		}
	}
	efficiency := func(p referencePair) float64 { return p.relaxed / p.local }
	slices.SortFunc(pairs, func(p, q referencePair) int { return cmp.Compare(efficiency(q), efficiency(p)) })
	best := 4 + int(math.Round(8*logistic(float64(n), 20, 0.4)))
	for _, p := range pairs[:best] {
		score += p.relaxed / float64(best)
	}
	return score, tied || efficiency(pairs[best-1])/efficiency(pairs[best]) < 1.001
}

func TestSimilarityFollowsTheFormulas(t *testing.T) {
	prints := trainingPrints(t, 18)
	prints = append(prints, mustPrint(t, touch(0, 4)[:20]), mustPrint(t, touch(1, 4)[:24]))
	compared := 0
	for i, a := range prints {
		for _, b := range prints[:i] {
			assert.InDelta(t, Similarity(a, b), Similarity(b, a), 0)
			if want, tied := referenceSimilarity(a, b); !tied {
				assert.InEpsilon(t, want, Similarity(a, b), 0.005)
				compared++
			}
		}
	}
	assert.Greater(t, compared, 40)
}

// kernelRow is equations 3 and 4 of Jin et al.
func kernelRow(p *Print, training []*Print) []float64 {
	row := make([]float64, len(training))
	for i, trained := range training {
		row[i] = math.Exp(-math.Pow(1-Similarity(p, trained), 2) / (2 * 0.5 * 0.5))
	}
	return row
}

// papersEmbedder is equations 2 to 5 alone, with no ballast and no correction for small prints.
func papersEmbedder(t *testing.T, training []*Print) func(*Print) []float32 {
	n := len(training)
	kernel := mat.NewDense(n, n, nil)
	for i, p := range training {
		kernel.SetRow(i, kernelRow(p, training))
	}
	axes, err := principalAxes(mat.NewSymDense(n, kernel.RawMatrix().Data))
	require.NoError(t, err)
	return func(p *Print) (vector []float32) {
		row := kernelRow(p, training)
		floats.AddConst(-floats.Sum(row)/float64(n), row)
		for axis := range slices.Chunk(axes, n) {
			var dot float64
			for i, weight := range axis {
				dot += row[i] * float64(weight) / unit
			}
			vector = append(vector, float32(dot))
		}
		return vector
	}
}

func TestVectorsAreKernelPCA(t *testing.T) {
	const n = 12
	prints := trainingPrints(t, n-1)
	prints = append(prints, prints[0]) // a repeat adds a second zero eigenvalue
	model := mustTrain(t, prints)
	centred, centring := mat.NewDense(n, n, nil), mat.NewDense(n, n, slices.Repeat([]float64{-1.0 / n}, n*n))
	for i, p := range prints {
		centred.SetRow(i, kernelRow(p, prints))
		centring.Set(i, i, 1-1.0/n)
	}
	centred.Product(centring, mat.DenseCopyOf(centred), centring)

	probe := mustPrint(t, touch(2, 5))
	vector, previous := model.EmbedUnchecked(probe), math.Inf(1)
	require.Len(t, vector, model.Dim())
	for k := range n - 1 {
		axis := make([]float64, n)
		for i := range axis {
			axis[i] = float64(model.axes()[k*n+i]) / unit
		}
		var image mat.VecDense
		image.MulVec(centred, mat.NewVecDense(n, axis))
		eigenvalue := floats.Dot(axis, image.RawVector().Data)
		assert.InDeltaSlice(t, floats.ScaleTo(make([]float64, n), eigenvalue, axis), image.RawVector().Data, 1e-3)
		assert.InDelta(t, 1, floats.Norm(axis, 2), 1e-3)
		assert.InDelta(t, 0, floats.Sum(axis), 1e-3)
		assert.Less(t, eigenvalue, previous+1e-3)
		assert.InDelta(t, floats.Dot(kernelRow(probe, prints), axis), vector[k], 1e-4)
		previous = eigenvalue
	}
}

func TestTablesDoNotHangOnTheLastDigit(t *testing.T) {
	entries := 0
	newLookup(func(v float64) float64 {
		entries++
		assert.Greater(t, math.Abs(v-math.Floor(v)-0.5), 1e-6)
		return math.Round(v)
	})
	assert.Greater(t, entries, 5000)
	assert.Zero(t, tables().sameLength[lengthTolerance-1])
}
