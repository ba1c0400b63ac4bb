"""What XMI, CAS JSON and WebAnno TSV share: UIMA's typed annotations, and their meaning as spans."""
