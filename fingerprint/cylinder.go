package fingerprint

import (
	"crypto/sha256"
	"math"
	"math/bits"
)

// The parameters of Minutia Cylinder-Code in its bit form. Lengths are pixels.
const (
	radius           = 70              // R
	cellsAcross      = 8               // N_S
	baseCells        = 52              // of those 8 × 8, the ones within R
	sections         = 6               // N_D
	spatialSigma     = 28.0 / 3        // σ_S
	reach            = 28              // 3σ_S: how far a minutia adds to cells
	directionalSigma = 2 * math.Pi / 9 // σ_D
	hullMargin       = 50              // Ω
	minValidCells    = 39              // min_VC = 0.75 of baseCells
	minNeighbours    = 2               // min_M

	spatialUnit   = 1 << 20
	cellThreshold = spatialUnit * unit / 100 // μ_Ψ = 0.01
)

// cylinder describes the neighbours of one minutia, in a frame that turns with it.
// Each word has a bit for each cell of the base, and each section stands for a range of relative directions.
type cylinder struct {
	point
	valid uint64           // cells that lie on the print
	cells [sections]uint64 // valid cells that have a neighbour near them, pointing the section's way
}

// cylinderCode is all that a Model compares, and keeps, of a print.
type cylinderCode struct {
	cylinders []cylinder // by rising angle
	digest    [sha256.Size]byte
}

func newCylinderCode(cylinders []cylinder) cylinderCode {
	return cylinderCode{cylinders, sha256.Sum256(appendCylinders(nil, cylinders))}
}

// describe returns the cylinders of those points that have enough of the print around them, up to a limit.
func describe(points []point, limit int) []cylinder {
	if len(points) == 0 {
		return nil
	}
	t, outline := tables(), convexHull(points)
	cylinders := make([]cylinder, 0, min(len(points), limit))
	var neighbours []point
	for _, centre := range points {
		if len(cylinders) == limit {
			break
		}
		neighbours = neighbours[:0]
		for _, p := range points {
			if p != centre && squaredDistance(p, centre) <= (radius+reach)*(radius+reach) {
				neighbours = append(neighbours, p)
			}
		}
		if len(neighbours) < minNeighbours {
			continue
		}
		if c := t.cylinder(centre, neighbours, outline); bits.OnesCount64(c.valid) >= minValidCells {
			cylinders = append(cylinders, c)
		}
	}
	return cylinders
}

func (t *lookup) cylinder(centre point, neighbours []point, outline hull) cylinder {
	const halfCell = radius * subpixel / cellsAcross
	c, origin := cylinder{point: centre}, centre.vector()
	sin, cos := int64(t.sine[centre.angle]), int64(t.sine[centre.angle+angleSteps/4])
	for cell := range int64(cellsAcross * cellsAcross) {
		i, j := 2*(cell%cellsAcross)-(cellsAcross-1), 2*(cell/cellsAcross)-(cellsAcross-1)
		at := vector{origin.x + (cos*i+sin*j)*halfCell>>unitBits, origin.y + (cos*j-sin*i)*halfCell>>unitBits}
		if i*i+j*j > cellsAcross*cellsAcross || !outline.within(at, hullMargin*subpixel) {
			continue
		}
		c.valid |= 1 << cell
		for section, sum := range t.contributions(at, centre.angle, neighbours) {
			if sum >= cellThreshold {
				c.cells[section] |= 1 << cell
			}
		}
	}
	return c
}

// contributions sums G_S · G_D over the neighbours, for each section above one cell of the base.
func (t *lookup) contributions(at vector, angle uint8, neighbours []point) (sums [sections]int64) {
	const area = subpixel * subpixel
	for _, p := range neighbours {
		offset := p.vector().minus(at)
		if squared := offset.dot(offset); squared <= reach*reach*area {
			nearness := int64(t.spatial[(squared+area/2)/area])
			for section := range sums {
				sums[section] += nearness * int64(t.directional[section][angle-p.angle])
			}
		}
	}
	return sums
}

func squaredDistance(p, q point) int32 { return (p.x-q.x)*(p.x-q.x) + (p.y-q.y)*(p.y-q.y) }
