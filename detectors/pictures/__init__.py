"""Boxes by YOLOv5, and what they show by SigLIP 2."""
