"""The Streamlit pages. Nothing else in the package imports Streamlit."""
