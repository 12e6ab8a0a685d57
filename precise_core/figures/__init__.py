"""Results drawn as Plotly figures, in one theme."""
