"""Every constant of the model, with its meaning. A result keeps a copy.

Times are in median steps, odds are natural logarithms, and sizes of effects are in standard
deviations of a gene's noise. docs/benchmarks.md names the data on which they were chosen.
"""

# The loop.
ITERATIONS = (3, 5)  # the fewest and the most: more genes show more in each
LOOP_FITS = 1500  # regressions in all, between those bounds
FIRST_PASSES = 2  # over the unwanted variation, before the first fit
SURVEYED_GENES = 100  # on which the parameters that all genes share are estimated
LOOP_TARGETS = 2000  # that every iteration fits, at the least
TRIAL_GENES = 40  # and on which the first half-lives are tried

# Regulation.
ROOT_OFFSET = 0.025  # of a typical level: keeps the square root from magnifying noise near zero
HALF_POINTS = (0.1, 0.24, 0.45, 0.8)  # of the Hill curves, as shares of the highest level
MOST_DOUBLINGS = 8.0  # logged values with a wider range are not to base 2
EFFECT_SCALE = 1.2  # the prior standard deviation of a regulator's effect
SIGNAL_POWER = 1.3  # of the regulator's ratio of signal to noise, by which that grows
WHITE_KEPT = 0.2  # the share of a regulator's white noise that smoothing leaves, at the least
TEMPERATURE = 0.9  # the power of the likelihood, for what the model leaves out

# Kinetics.
USUAL_HALF_LIFE = 0.7  # of a transcript: the centre of its prior
USUAL_DELAY = 0.7  # the same for the half-life of a protein, over that of a transcript
FIRST_HALF_LIVES = (0.3, 0.7, 1.6, 3.7, 0.15)  # that are tried before the loop
FIRST_DEAD_TIMES = (0.0, 0.0, 0.0, 0.0, 1.0)  # with each of those
# A gene that shares a target's regulator fits it with too short a lag, and lowers the estimates.
LAG_CORRECTION = 1.35
DEAD_TIME_COST = 1.0  # log evidence of each gene, for one step: a fit confirms any that it is given
HEAD_START = 0.035  # added for each point before the loop: a dead time needs no forecast
NOISE_HALF_LIFE = 1.6  # of the biological noise, at the least, over that of a transcript
INSTANT = 0.3  # the lag at which half of a regulator's white noise is taken to act
HALF_LIFE_SCATTER = 0.5  # of its logarithm between genes, while the typical one is sought
KINETICS_TEMPERING = 0.1  # of the evidence for the shared kinetics, which takes the fit for certain
DECAY_CLASSES = (0.5, 0.7, 1.0, 1.5, 2.4)  # a gene's half-life over the typical one
DECAY_SPREAD = 0.25  # the prior standard deviation of its logarithm

# Stimuli.
STIMULUS_SCALE = 3.5  # the prior standard deviation of a stimulus
STIMULUS_LOG_ODDS = -2.2  # that a gene feels the stimulus of a series, before the data speak
FURTHER_ENDS = (0.0, 0.25, 1.0)  # of further stimuli, as quantiles of the times
FURTHER_LOG_ODDS = -5.0  # of those, before the data speak

# The prior of an edge.
EXPECTED_REGULATORS = 2.0  # of a target
HUB_PRIOR_COUNT = 0.08  # targets granted to every regulator before the data speak
SMALL_NETWORK = 8.0  # over the number of targets, added to that: few targets make no great hubs
HUB_POWER = 1.3  # above 1 because the data reveal only some of a hub's targets
PARTNER_PRIOR_COUNT = 6.0  # targets granted to a regulator, that it shares with no other
PARTNER_POWER = 1.0
KNOCKOUT_WIDTH = 5.0  # of a responding gene's change
KNOCKOUT_DEGREES = 5.0  # of freedom, of the Student t for such changes

# Unwanted variation.
USUAL_MISFIT = 2.0  # a sample's squared errors may be this many times its peers' at no cost
MISFIT_SCATTER = 1.5  # over the root of the number of genes, added to that as a share of it
MISFIT_COST = 4.0  # how fast its weight falls beyond that
SPIKE_WIDTH = 6.0  # the standard deviation of a spike
SPIKE_LOG_ODDS = -9.0
FACTOR_MARGIN = 1.25  # a technical factor's singular value, over the largest that noise would have
LASTING = 0.45  # the correlation between neighbouring samples at which a factor turns biological
BATCH_SCALE = 5.0  # the prior standard deviation of a named batch's effect
PROBE_CORRELATION = 0.8  # between the noise of two probes of one gene, at the least
EXPLAINED_POWER = 3.0  # of its explained share, by which a gene counts toward the shared noise

# Hidden factors, and the ridge fit that informs the prior of an edge where they are strong.
HIDDEN_SCALE = 0.45  # the excess of the residuals' squared correlations that gives it 63% weight
FEW_PAIRS = 200  # of genes, may be twice as correlated as chance: one hub can move most of them
DAMPING = 0.65  # the power to which the data's leading singular values are raised
RIDGE = 10.0  # for each point
LEVEL_WEIGHT = 0.38  # log prior variance, for a standard deviation of a regulator's mean level
CLEAR_POINTS = 30  # with so many, a gene counts half if its response is the size of its noise
SIGN_WEIGHT = 0.4  # how far a regulator's usual sign favours its edges of that sign
FEW_POINTS = 9.0  # with so many, a slope's support grows as its logarithm past one nat
RIDGE_WEIGHT = 0.9  # log odds for one standard deviation of the slopes

# Error rates.
DECOY_MARGIN = 1.15  # as FACTOR_MARGIN, for the factors that a decoy keeps
COMMON_CAUSE = 0.02  # the share of the genes' variance at which it keeps 63% of a factor
DECOY_OWN_PART = 0.65  # below 1, so that it stands in for a factor better than its regulator does
# A false edge gives way to a decoy only when that stands in better than its regulator does.
FALSE_PER_DISPLACED = 2.0
# The fewest and the most false edges for each decoy that scores as high. More than one, because
# the loop has tuned the hubs and the kinetics to the real regulators' luck, and not to the decoys'.
PER_DECOY = (3.0, 5.0)
OUSTED = 0.4  # an edge that loses this much probability is no better than a decoy, and counts
DIRECTION_SLACK = 0.015  # the difference in correlation that a slightly wrong model may make
DIRECTION_Z = 2.8  # by which the forward direction must fit better than the reverse

# Learning from a prior network.
LEAST_STRENGTH = 0.05  # of an edge that counts as known
NEIGHBOUR_SHARPNESS = 1.5  # log weight for a standard deviation of the correlations between genes
NEIGHBOUR_PRIORS = (0.3, 30.0)  # the weight of ignorance in each vote, for each known target
SIGN_PASSES = 3
SIGN_GAIN = 4.0  # half the log odds of activation, for a correlation of 1 with the regulon
SIGN_LEAN = 0.7  # and for a correlation of 0
REGULON_DAMPING = 0.45  # as DAMPING, for the correlations between targets
FEATURE_PRECISION = 10.0  # of the normal prior on a standardised feature's weight
SCRAMBLED_MARGIN = 10.0  # log likelihood, by which a prior must beat its scrambled copies
USEFUL_GAIN = 0.006  # log likelihood for each known edge, at which the prior gets 63% weight
CLEAR_DRIVER = 0.05  # the q-value of a driver that vouches for the prior
KNOWN_LOG_ODDS = 3.5  # that an edge gains by being listed
ACTIVITY_MEMORY = 0.7  # the prior correlation of an activity over one median step
FEWEST_TARGETS = 3  # of a regulon, for an activity
