package core_test

import (
	"crypto/sha3"
	"encoding/base64"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"
)

// reference is a second implementation, which shares no code with the first. It follows docs/spec.md line by
// line, and its quantisers are the papers' algorithms as printed.
type reference struct {
	name       string
	settings   map[string]string
	dim        int
	projection *sha3.SHAKE
	mask       *sha3.SHAKE
}

func newReference(key []byte, profile string, dim int) reference {
	parts := strings.Split(profile, "/")
	name, list, _ := strings.Cut(parts[len(parts)-1], ":")
	stream := func(purpose string) *sha3.SHAKE {
		shake := sha3.NewCSHAKE128(nil, []byte("faceveil v1 "+purpose))
		shake.Write(slices.Concat(key, []byte(profile)))
		return shake
	}
	r := reference{name, map[string]string{}, dim, stream("projection"), stream("mask")}
	for setting := range strings.SplitSeq(list, ",") {
		name, value, _ := strings.Cut(setting, "=")
		r.settings[name] = value
	}
	return r
}

func referenceTemplate(key []byte, profile string, embeddings [][]float32) string {
	r := newReference(key, profile, len(embeddings[0]))
	u, m := r.quantise(r.enrol(embeddings))
	return "fvt1/" + profile + "/" + base64.RawURLEncoding.EncodeToString(r.maskAndPack(u, m))
}

func (r reference) number(name string) int {
	n, _ := strconv.Atoi(r.settings[name])
	return n
}

func readBytes(stream *sha3.SHAKE, n int) []byte {
	b := make([]byte, n)
	stream.Read(b)
	return b
}

func bitAt(b []byte, i int) int { return int(b[i/8] >> (i % 8) & 1) }

func drawBelow(stream *sha3.SHAKE, n int) int {
	for {
		if draw := int(binary.LittleEndian.Uint16(readBytes(stream, 2))); draw < 65536/n*n {
			return draw % n
		}
	}
}

func upTo(x, n int) int { return (x + n - 1) / n * n }

func place(p int) int { return p - p%512 + 32*(p%16) + p%512/16 }

func walshHadamard(v []int32) []int32 {
	if len(v) == 1 {
		return v
	}
	a, b := walshHadamard(v[:len(v)/2]), walshHadamard(v[len(v)/2:])
	out := make([]int32, len(v))
	for i := range a {
		out[i], out[len(a)+i] = a[i]+b[i], a[i]-b[i]
	}
	return out
}

func narrow(v []int32, gain float64) []int {
	y := make([]int, len(v))
	for i := range y {
		scaled := float32(float32(v[i/2+i%2*len(v)/2]) * float32(gain))
		y[i] = int(int16(int(math.Floor((math.Trunc(256*float64(scaled)) + 128) / 256))))
	}
	return y
}

func inner(a, b []float64) (sum float64) {
	for j := range a {
		sum += float64(a[j] * b[j])
	}
	return sum
}

func (r reference) enrol(embeddings [][]float32) []float64 {
	mean := make([]float64, r.dim)
	for _, embedding := range embeddings {
		x := make([]float64, r.dim)
		for j := range x {
			x[j] = float64(embedding[j])
		}
		divisor := math.Sqrt(inner(x, x))
		if len(embeddings) == 1 || r.settings["norm"] == "false" {
			divisor = 1
		}
		for j := range x {
			mean[j] += x[j] / divisor
		}
	}
	for j := range mean {
		mean[j] = float64(float32(mean[j] / float64(len(embeddings))))
	}
	return mean
}

func scale(x []float64) (q []float64, exponent int) {
	_, above := math.Frexp(max(slices.Max(x), -slices.Min(x)))
	for _, value := range x {
		q = append(q, math.Trunc(math.Ldexp(value, 15-above)))
	}
	return q, 15 - above
}

// project returns x[i][n], the nth of the e projections of each of l symbols.
func (r reference) project(q []float64, l, e int) [][]int {
	project := r.hadamard
	if r.settings["proj"] == "gaussian" {
		project = r.gaussian
	}
	y, x := project(q, (e-1)*(l|1)+l), make([][]int, l)
	for i := range l {
		for n := range e {
			x[i] = append(x[i], y[n*(l|1)+i])
		}
	}
	return x
}

func (r reference) hadamard(q []float64, count int) []int {
	n := 256
	if r.name == "biohash" {
		n = 128
	}
	for n < r.dim {
		n *= 2
	}
	v := make([]int32, n)
	for j := range q {
		v[j] = int32(q[j])
	}
	signs := readBytes(r.projection, 2*n/8)
	for round := range 2 {
		for j := range v {
			v[j] *= int32(1 - 2*bitAt(signs, round*n+j))
		}
		v = walshHadamard(v)
	}
	spread := math.Sqrt(float64(n)) * math.Sqrt(inner(q, q))
	if r.name == "biohash" {
		return narrow(v, 4096/spread)
	}
	z, y := narrow(v, 256/spread), make([]int, upTo(count, 8192))
	signs, s := readBytes(r.projection, len(y)/8), make([]int, len(y))
	for p := range s {
		s[place(p)] = 1 - 2*bitAt(signs, p)
	}
	for t := range len(y) / 8192 {
		for b := range 32 {
			u := make([]int32, 256)
			for row := range u {
				u[row] = int32(s[8192*t+32*row+b] * z[(row*n/256+b)%n])
			}
			for row, value := range walshHadamard(u) {
				y[8192*t+32*row+b] = int(int16(value))
			}
		}
	}
	return y
}

func (r reference) gaussian(q []float64, count int) []int {
	var quantiles [256]float64
	for draw := range quantiles {
		quantiles[draw] = math.Round(44 * distuv.UnitNormal.Quantile((float64(draw)+0.5)/256))
	}
	rows, sigma := upTo(count, 32), math.Sqrt(246982.0/128)
	draws, w := readBytes(r.projection, rows*upTo(r.dim, 4)), make([][]float64, rows)
	for i := range w {
		for j := range r.dim {
			w[i] = append(w[i], quantiles[draws[4*(j/4*rows+i)+j%4]])
		}
	}
	if r.name == "biohash" {
		sigma = 28
		var units [][]float64
		for i := range count {
			row := w[i/2+i%2*rows/2]
			for _, unit := range units {
				along := inner(row, unit)
				for j := range row {
					row[j] -= float64(along * unit[j])
				}
			}
			unit := slices.Clone(row)
			if length := math.Sqrt(inner(row, row)); length != 0 {
				for j := range row {
					unit[j] /= length
					row[j] = max(-127, min(127, math.Round(unit[j]*(sigma*math.Sqrt(float64(r.dim))))))
				}
			}
			units = append(units, unit)
		}
	}
	v := make([]int32, rows)
	for i := range v {
		v[i] = int32(int64(inner(w[i], q)))
	}
	return narrow(v, 4096/(sigma*math.Sqrt(inner(q, q))))
}

func (r reference) quantise(x []float64) (u []int, m int) {
	q, exponent := scale(x)
	switch r.name {
	case "cosine":
		return r.jiangAlgorithm1(q, r.number("k")/r.number("d"), r.number("d")), r.number("m")
	case "euclidean":
		return r.jiangAlgorithm2(q, exponent), r.number("m")
	case "grp":
		return r.jinAlgorithm1(q), r.number("q")
	case "urp":
		return r.jinAlgorithm2(q), r.number("w")
	case "abh":
		return r.jiangAlgorithm1(q, r.number("s")*r.number("u"), r.number("b")), 1 << r.number("b")
	case "sign", "biohash":
		return r.jiangAlgorithm1(q, r.number("k"), 1), 2
	}
	panic("the reference lacks scheme " + r.name)
}

func (r reference) jiangAlgorithm1(q []float64, l, d int) (u []int) {
	for _, unit := range r.project(q, l, d) {
		digits := ""
		for _, product := range unit {
			digits += map[bool]string{true: "1", false: "0"}[-product > 0]
		}
		decimal, _ := strconv.ParseInt(digits, 2, 64)
		u = append(u, int(decimal))
	}
	return u
}

func (r reference) jiangAlgorithm2(q []float64, exponent int) (u []int) {
	c, _ := strconv.ParseFloat(r.settings["c"], 64)
	lambda := 1000 / math.Round(1000*c)
	if r.settings["norm"] == "false" {
		lambda *= math.Ldexp(math.Sqrt(inner(q, q)), -exponent)
	}
	for _, product := range r.project(q, r.number("k"), 1) {
		xwOverC := float64(product[0]) * math.Trunc(lambda*(1<<20)) / (1 << 32)
		yOverC := float64(binary.LittleEndian.Uint32(readBytes(r.projection, 4))) / (1 << 32)
		u = append(u, int(math.Floor(xwOverC+yOverC))+8192)
	}
	return u
}

func (r reference) jinAlgorithm1(q []float64) (t []int) {
	for _, products := range r.project(q, r.number("l"), r.number("q")) {
		t = append(t, slices.Index(products, slices.Max(products)))
	}
	return t
}

func (r reference) jinAlgorithm2(q []float64) (t []int) {
	permuted, window := slices.Clone(q), r.number("w")
	for range r.number("l") {
		products := slices.Repeat([]float64{1}, window)
		for range r.number("p") {
			for j := range window {
				pick := j + drawBelow(r.projection, r.dim-j)
				permuted[j], permuted[pick] = permuted[pick], permuted[j]
				products[j] *= permuted[j]
			}
		}
		t = append(t, slices.Index(products, slices.Max(products)))
	}
	return t
}

func (r reference) maskAndPack(u []int, m int) []byte {
	var coprime []int
	for a := 1; a < m; a++ {
		if new(big.Int).GCD(nil, nil, big.NewInt(int64(a)), big.NewInt(int64(m))).Int64() == 1 {
			coprime = append(coprime, a)
		}
	}
	l, v := len(u), make([]int, len(u))
	for i := range u {
		a, b := 1, 0
		if m > 2 {
			a, b = coprime[drawBelow(r.mask, len(coprime))], drawBelow(r.mask, m)
		}
		v[i] = (a*u[i] + b) % m
	}
	var payload []byte
	positions := r.arrange(v)
	for n := range bits.Len(uint(m - 1)) {
		plane, flips := make([]byte, (l+7)/8), make([]byte, (l+7)/8)
		if m == 2 {
			flips = readBytes(r.mask, len(flips))
		}
		for p, symbol := range positions {
			plane[p/8] |= byte(symbol>>n&1^bitAt(flips, p)) << (p % 8)
		}
		payload = append(payload, plane...)
	}
	return payload
}

func (r reference) arrange(v []int) []int {
	positions := slices.Clone(v)
	for p := range len(v) - len(v)%512 {
		positions[p] = v[place(p)]
	}
	h := len(v) / 128 * 64
	lower, upper := positions[:h], positions[h:2*h]
	for distance := 1; h > 0; distance *= 2 {
		choices := readBytes(r.projection, h/8)
		for p := range h {
			if bitAt(choices, p) == 1 {
				lower[p], upper[p] = upper[p], lower[p]
			}
		}
		if distance >= h {
			break
		}
		for p, symbol := range slices.Clone(upper) {
			if distance < 64 {
				upper[p-p%64+(p+distance)%64] = symbol
			} else {
				upper[(p+h-distance)%h] = symbol
			}
		}
	}
	return positions
}
