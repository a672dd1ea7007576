"""Online distillation: a slow model's late results teach a student that keeps up with the picture.

The idea is from Mullapudi and others, "Online Model Distillation for Efficient Video Inference"
(2019). Here only linear heads on `fast`'s features are fitted, so that a lesson takes milliseconds.
"""
