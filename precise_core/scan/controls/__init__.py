"""Controls that say whether a scan's result is chance, any drug's, or one cohort's."""
