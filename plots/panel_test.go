package plots

import "testing"

func TestMethodsStandApartOnAnAxisWithOnePlace(t *testing.T) {
	const markerWidth, halfPanel = 7, 70 // points
	for methods := 2; methods <= 14; methods++ {
		if gap, edge := dodge(1, methods, 1)-dodge(0, methods, 1), dodge(methods-1, methods, 1); gap < markerWidth || edge > halfPanel {
			t.Errorf("%d methods are %v apart, and reach %v from the middle", methods, gap, edge)
		}
	}
}
