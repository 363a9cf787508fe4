"""MUSTI: do a text and a picture evoke the same smell, and through which objects?"""
