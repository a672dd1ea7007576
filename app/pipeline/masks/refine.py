

def coefficients(layer, confidence, rgb):
    return None
